package parquet

import (
	"math"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// values are those of a page or a dictionary. None is NULL. One that is bad is an error only for the rows that have it.
type values struct {
	vector.Vector
	faults map[int32]error
	spaced bool // ASCII stands between the spans
}

func (v *values) fail(i int, err error) {
	if v.faults == nil {
		v.faults = map[int32]error{}
	}
	v.faults[int32(i)], v.Words[i] = err, 0
}

// rewrite replaces each value that is not bad, and the buffer.
func (v *values) rewrite(convert func(dst, src *vector.Vector, i int) (int64, error)) {
	src := v.Vector
	v.Data = nil
	for i := range v.Words {
		if v.faults != nil && v.faults[int32(i)] != nil {
			continue
		}
		word, err := convert(&v.Vector, &src, i)
		if v.Words[i] = word; err != nil {
			v.fail(i, err)
		}
	}
}

func (v *values) checkRange(kind vector.Kind) {
	greatest := int64(math.MaxInt64) >> (64 - 8*kind.Size())
	for i, n := range v.Words {
		if n > greatest || n < -greatest-1 {
			v.fail(i, sqlerr.New(pgerrcode.NumericValueOutOfRange, `value "%d" is out of range for type %s`, n, kind))
		}
	}
}

// convert gives values of one type another. With no quicker way, it reads their text as a field of CSV would be.
func (v *values) convert(from, to vector.Type, spelling record.Spelling) {
	sameWords := from.Kind == to.Kind || from.Kind.IsText() && to.Kind.IsText() || from.Kind == vector.Float4 && to.Kind == vector.Float8 ||
		from.Kind.IsTimestamp() && to.Kind.IsTimestamp() && spelling.Zone.IsUTC()
	switch v.Kind = from.Kind; {
	case from == to || sameWords && !to.Modified && to.Kind != vector.Name:
	case from.Kind.IsInteger() && to.Kind.IsInteger():
		v.checkRange(to.Kind)
	case from.Kind.IsInteger() && to.Kind == vector.Float8:
		for i, n := range v.Words {
			v.Words[i] = int64(math.Float64bits(float64(n)))
		}
	case from.Kind == vector.Int8 && to.Kind.IsTimestamp():
		read := spelling.EpochReader(to)
		v.rewrite(func(_, src *vector.Vector, i int) (int64, error) { return read(src.Words[i]) })
	case from.Kind == vector.Bytea && to.Kind.IsText(): // older writers do not mark strings
		checkText(v)
		v.convert(vector.Text.Type(), to, spelling)
	default:
		format, parse, text := form.TextFormatter(from.Kind, spelling.Zone), spelling.Parser(to), []byte(nil)
		if from.Kind == vector.JSON && to.Kind.IsArray() {
			parse = jsonl.ArrayParser(to, spelling.Zone)
		}
		v.rewrite(func(dst, src *vector.Vector, i int) (int64, error) {
			text, dst.Kind = format(text[:0], src, i), to.Kind
			return parse(dst, text)
		})
	}
	v.Kind = to.Kind
}
