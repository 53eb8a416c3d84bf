package jsonb

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"

	"github.com/streamsql/streamsql/vector/numeric"
)

// A Type is one of JSON's types. The numbers are the stored tags, and give the order of the types.
type Type uint8

// The types.
const (
	Null Type = iota
	String
	Number
	Boolean
	Array
	Object
	Missing // the type of no bytes
)

const widthShift = 4 // of the offsets' width within a tag

// String is the name that jsonb_typeof gives.
func (t Type) String() string {
	return [...]string{"null", "string", "number", "boolean", "array", "object", "missing"}[t]
}

// IsContainer reports whether t is Array or Object.
func (t Type) IsContainer() bool { return t == Array || t == Object }

// A Value is a jsonb. The package comment gives its layout.
type Value []byte

// Type returns the type of the outermost value.
func (v Value) Type() Type {
	if len(v) == 0 {
		return Missing
	}
	return Type(v[0] & (1<<widthShift - 1))
}

func (v Value) body() []byte { return v[1:] }

// Bool returns the value of a Boolean.
func (v Value) Bool() bool { return v[1] != 0 }

// Numeric returns the value of a Number.
func (v Value) Numeric() numeric.Value {
	n, _ := numeric.Parse(v.body()) // it was checked when it was stored
	return n
}

// A container is an array or an object whose offsets have been found.
type container struct {
	Value
	width, table int // of an offset, and where the first one is
}

func (v Value) container() container {
	c := container{Value: v, width: int(v[0] >> widthShift)}
	c.table = c.offsetAt(len(v) - c.width)
	return c
}

func (c *container) offsetAt(at int) int {
	switch c.width {
	case 1:
		return int(c.Value[at])
	case 2:
		return int(binary.LittleEndian.Uint16(c.Value[at:]))
	}
	return int(binary.LittleEndian.Uint32(c.Value[at:]))
}

// count is the number of items: two for each field of an object.
func (c *container) count() int { return (len(c.Value)-c.table)>>(c.width/2) - 1 }

func (c *container) item(i int) Value {
	at := c.table + i*c.width
	return c.Value[c.offsetAt(at):c.offsetAt(at+c.width)]
}

// search returns the item at which an object has the key, or would have it.
func (c *container) search(key []byte) (item int, found bool) {
	low, high := 0, c.count()/2
	for low < high {
		middle := (low + high) / 2
		switch order := compareKeys(c.item(2*middle).body(), key); {
		case order == 0:
			return 2 * middle, true
		case order < 0:
			low = middle + 1
		default:
			high = middle
		}
	}
	return 2 * low, false
}

func compareKeys(a, b []byte) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return bytes.Compare(a, b)
}

// Len is the number of an array's elements.
func (v Value) Len() int {
	c := v.container()
	return c.count()
}

// Field returns what an object has under the key. It is missing from anything else.
func (v Value) Field(key []byte) Value {
	if v.Type() != Object {
		return nil
	}
	c := v.container()
	if i, found := c.search(key); found {
		return c.item(i + 1)
	}
	return nil
}

// Element returns an array's element; a negative index counts from the end. As in PostgreSQL, a
// scalar is an array of itself.
func (v Value) Element(index int) Value {
	switch t := v.Type(); {
	case t == Array:
		c := v.container()
		if i, ok := position(index, c.count()); ok {
			return c.item(i)
		}
	case t != Object && (index == 0 || index == -1):
		return v
	}
	return nil
}

// Members yields the keys and values of an object, or the elements of an array under missing keys.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		c := v.container()
		for i, n := 0, c.count(); i < n; i++ {
			var key Value
			if v.Type() == Object {
				key = c.item(i)
				i++
			}
			if !yield(key, c.item(i)) {
				return
			}
		}
	}
}

// AppendUnquoted appends the characters of a string, or the text form of anything else.
func (v Value) AppendUnquoted(dst []byte) []byte {
	if v.Type() == String {
		return append(dst, v.body()...)
	}
	return v.AppendText(dst)
}

// Trim has nothing to drop from a jsonb.
func (v Value) Trim() Value { return v }

// CheckEscapes has nothing to check in a jsonb.
func (Value) CheckEscapes() error { return nil }
