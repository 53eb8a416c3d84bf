package mapping

import (
	"math"
	"reflect"

	"github.com/streamsql/streamsql/vector"
)

// Value returns an argument as one row. It has the kind that a literal would: a string or nil is Unknown, and an
// integer is an Int4 if it fits one.
func Value(arg any) (*vector.Vector, error) {
	v := vector.New(vector.Unknown)
	if arg == nil {
		v.AppendNull()
		return v, nil
	}
	t := reflect.TypeOf(arg)
	c := codecOf(t)
	if c == nil {
		return nil, errUnsupported("an argument of Go type " + t.String())
	}
	addressable := reflect.New(t)
	addressable.Elem().Set(reflect.ValueOf(arg))
	v.Kind = c.kind
	if err := c.put(v, one(addressable.UnsafePointer())); err != nil {
		return nil, err
	}
	if v.Kind == vector.Text {
		v.Kind = vector.Unknown
	} else if v.Kind == vector.Int8 && v.Words[0] >= math.MinInt32 && v.Words[0] <= math.MaxInt32 {
		v.Kind = vector.Int4
	}
	return v, nil
}
