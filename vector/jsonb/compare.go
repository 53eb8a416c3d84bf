package jsonb

import (
	"bytes"
	"cmp"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/streamsql/streamsql/vector/numeric"
)

// Compare orders by type, then containers by size, and then item by item. As in PostgreSQL, an
// outermost empty array comes before all else.
func Compare(a, b Value) int {
	switch x, y := a.isEmptyArray(), b.isEmptyArray(); {
	case x == y:
		return compare(a, b)
	case x:
		return -1
	}
	return 1
}

func (v Value) isEmptyArray() bool { return v.Type() == Array && v.Len() == 0 }

func compare(a, b Value) int {
	switch t := a.Type(); {
	case t != b.Type():
		return cmp.Compare(t, b.Type())
	case t == Number:
		return numeric.Compare(a.Numeric(), b.Numeric())
	case !t.IsContainer():
		return bytes.Compare(a, b)
	}
	x, y := a.container(), b.container()
	order := cmp.Compare(x.count(), y.count())
	for i := 0; order == 0 && i < x.count(); i++ {
		order = compare(x.item(i), y.item(i))
	}
	return order
}

// Hash is the same for values that Compare finds equal.
func (v Value) Hash() uint64 {
	switch t := v.Type(); {
	case t == Number && bytes.IndexByte(v, '.') >= 0:
		return xxh3.Hash(bytes.TrimSuffix(bytes.TrimRight(v, "0"), []byte(".")))
	case !t.IsContainer():
		return xxh3.Hash(v)
	}
	const multiplier = 0x9e3779b97f4a7c15
	c, hash := v.container(), uint64(v.Type())
	for i := range c.count() {
		hash = bits.RotateLeft64((hash^c.item(i).Hash())*multiplier, 32)
	}
	return hash
}

// Contains is the operator @>. Only at the outermost level does an array contain a bare scalar.
func (v Value) Contains(part Value) bool {
	if v.Type() == Array && !part.Type().IsContainer() {
		return v.anyElementContains(part)
	}
	return v.contains(part)
}

func (v Value) contains(part Value) bool {
	t := v.Type()
	if t != part.Type() || !t.IsContainer() {
		return compare(v, part) == 0
	}
	for key, value := range part.Members() {
		if t == Object && !v.Field(key.body()).contains(value) || t == Array && !v.anyElementContains(value) {
			return false
		}
	}
	return true
}

func (v Value) anyElementContains(part Value) bool {
	for _, element := range v.Members() {
		if element.contains(part) {
			return true
		}
	}
	return false
}

// Has is the operator ?: whether v is the string, or has it as a key or an element.
func (v Value) Has(s []byte) bool {
	if v.Type() != Array {
		return v.isString(s) || v.Field(s) != nil
	}
	for _, element := range v.Members() {
		if element.isString(s) {
			return true
		}
	}
	return false
}

func (v Value) isString(s []byte) bool { return v.Type() == String && bytes.Equal(v.body(), s) }
