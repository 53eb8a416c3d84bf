package pending

import (
	"math"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// Draw returns the next n numbers of a serial or identity column.
func (w *Work) Draw(o *catalog.Object, column, n int) (*vector.Vector, error) {
	w.drew = true
	first, numbers := w.Runtime.Draw(o, column, n), vector.New(o.Columns[column].Type.Kind)
	if limit := largestIntegers[numbers.Kind]; first < 1 || first-1 > limit-int64(n) {
		return nil, sqlerr.New(pgerrcode.SequenceGeneratorLimitExceeded,
			"nextval: reached maximum value of sequence %q (%d)", o.Name+"_"+o.Columns[column].Name+"_seq", limit)
	}
	for i := range numbers.Resize(n) {
		numbers.Words[i] = first + int64(i)
	}
	return numbers, nil
}

var largestIntegers = map[vector.Kind]int64{vector.Int2: math.MaxInt16, vector.Int4: math.MaxInt32, vector.Int8: math.MaxInt64}
