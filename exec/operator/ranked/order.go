package ranked

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/streamsql/streamsql/vector"
)

// An Order is total: only identical rows tie. It goes by some keys, then by every column, and last by
// the spelling of values that are equal, such as 1.0 and 1.00.
type Order struct {
	keys     []vector.SortKey
	byValue  vector.Order
	spelling []int // the columns in which equal values may differ
}

// NewOrder returns the order of rows that agree in their first partition columns.
func NewOrder(kinds []vector.Kind, partition int, keys []vector.SortKey) Order {
	o := Order{keys: slices.Clone(keys)}
	for column, kind := range kinds {
		isKey := slices.ContainsFunc(keys, func(key vector.SortKey) bool { return key.Column == column })
		if column >= partition && !isKey {
			o.keys = append(o.keys, vector.SortKey{Column: column})
		}
		if !kind.OrderedByWord() && !kind.OrderedByBytes() {
			o.spelling = append(o.spelling, column)
		}
	}
	o.byValue = vector.NewOrder(o.keys, kinds)
	return o
}

// Compare orders row i of a against row j of b.
func (o *Order) Compare(a []*vector.Vector, i int, b []*vector.Vector, j int) int {
	if order := o.byValue.Compare(a, i, b, j); order != 0 {
		return order
	}
	for _, column := range o.spelling {
		if x, y := a[column], b[column]; !vector.Identical(x, i, y, j) {
			return compareSpelling(x, i, y, j)
		}
	}
	return 0
}

func compareSpelling(x *vector.Vector, i int, y *vector.Vector, j int) int {
	switch {
	case x.Kind == vector.Numeric:
		return cmp.Compare(x.Numeric(i).Scale(), y.Numeric(j).Scale())
	case x.Kind.UsesData():
		return bytes.Compare(x.Bytes(i), y.Bytes(j))
	}
	return cmp.Compare(x.Words[i], y.Words[j])
}

// Sort puts the given rows of columns in order.
func (o *Order) Sort(columns []*vector.Vector, rows []int32) {
	o.byValue.Sort(columns, rows)
	// Looking through a whole column is quicker than comparing many rows that lie far apart.
	mayHaveTwins := func(column int) bool { return 8*len(rows) < columns[column].Len() || columns[column].MayHaveTwins() }
	if !slices.ContainsFunc(o.spelling, mayHaveTwins) {
		return
	}
	compare := func(i, j int32) int { return o.Compare(columns, int(i), columns, int(j)) }
	if !slices.IsSortedFunc(rows, compare) {
		slices.SortFunc(rows, compare)
	}
}

// abbreviate returns a number for each row of b such that a smaller one sorts earlier. It reuses shorts.
func (o *Order) abbreviate(b *vector.Batch, shorts []uint64) []uint64 {
	shorts = slices.Grow(shorts[:0], b.Len)[:b.Len]
	if len(o.keys) == 0 {
		clear(shorts)
		return shorts
	}
	key, column := o.keys[0], b.Columns[o.keys[0].Column]
	for row := range shorts {
		shorts[row] = key.Abbreviate(column, row)
	}
	return shorts
}
