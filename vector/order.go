package vector

import (
	"encoding/binary"
	"math"

	"github.com/streamsql/streamsql/vector/numeric"
)

// A SortKey orders rows by one column.
type SortKey struct {
	Column     int
	Descending bool `json:",omitempty"`
	NullsFirst bool `json:",omitempty"`
}

// An Order compares rows by several keys.
type Order struct {
	keys      []SortKey
	comparers []Comparer
}

// NewOrder returns the order that keys give to rows whose columns are of the given kinds.
func NewOrder(keys []SortKey, kinds []Kind) Order {
	o := Order{keys: keys, comparers: make([]Comparer, len(keys))}
	for i, key := range keys {
		o.comparers[i] = kinds[key.Column].Comparer()
	}
	return o
}

// Prefix returns the order of the first n keys alone.
func (o Order) Prefix(n int) Order { return Order{o.keys[:n], o.comparers[:n]} }

func (o Order) rest() Order { return Order{o.keys[1:], o.comparers[1:]} }

// Compare orders row i of a against row j of b.
func (o Order) Compare(a []*Vector, i int, b []*Vector, j int) int {
	for k, key := range o.keys {
		x, y := a[key.Column], b[key.Column]
		order, reversed := int(BoolWord(x.IsNull(i))-BoolWord(y.IsNull(j))), key.NullsFirst
		if order == 0 && !x.IsNull(i) {
			order, reversed = o.comparers[k](x, i, y, j), key.Descending
		}
		if order != 0 && reversed {
			return -order
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

// Abbreviate returns a number for a row of the key's column such that a smaller one sorts earlier.
// Rows with equal numbers must be compared in full.
func (key SortKey) Abbreviate(v *Vector, row int) uint64 {
	if v.IsNull(row) {
		return uint64(BoolWord(key.NullsFirst) - 1)
	}
	var short uint64
	switch {
	case v.Kind.OrderedByWord():
		short = uint64(v.Words[row]) ^ 1<<63
	case v.Kind.IsFloat():
		short = floatOrder(v.Floats()[row])
	case v.Kind.OrderedByBytes():
		short = leadingBytes(v.Bytes(row))
	case v.Kind == Char:
		short = leadingBytes(v.Unpadded(row))
	case v.Kind.IsArray():
		if elements := v.Elements(row); elements.Len() > 0 {
			short = SortKey{}.Abbreviate(&elements, 0)
		}
	case v.Kind == Numeric:
		short = floatOrder(approximate(v.Numeric(row)))
	}
	if key.Descending {
		return ^short
	}
	return short
}

func leadingBytes(text []byte) uint64 {
	var padded [8]byte
	copy(padded[:], text)
	return binary.BigEndian.Uint64(padded[:])
}

// approximate returns the nearest float, even to a number that no float can hold.
func approximate(n numeric.Value) float64 {
	f, err := n.Float(64)
	switch {
	case err == nil:
		return f
	case numeric.Compare(numeric.Abs(n), numeric.FromInt(1)) < 0:
		return 0
	}
	return float64(n.Sign()) * math.MaxFloat64
}
