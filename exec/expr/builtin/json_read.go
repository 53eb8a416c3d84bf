package builtin

import (
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// JSONBPath is the function that a jsonb's subscripts stand for.
const JSONBPath = "jsonb_extract_path"

func defineJSON(s *kernel.Set) {
	defineJSONReading[jsonb.Text](s, vector.JSON, 0)
	defineJSONReading[jsonb.Value](s, vector.JSONB, kernel.Safe)
	defineJSONRows(s)
	defineJSONBuilding(s)
	defineJSONBTests(s)
	defineJSONBEditing(s)
}

// A lookup finds the part of a call's first argument, d, that the others name.
type lookup[D any] func(d D, c *kernel.Call) D

// defineJSONReading takes the traits of a lookup, which in a json may meet a bad escape.
func defineJSONReading[D jsonb.Document[D]](s *kernel.Set, k vector.Kind, traits kernel.Traits) {
	define := func(name, textName, params, doc string, find lookup[D]) {
		s.DefineFor(kinds{k}, name+"(T, "+params+") T", doc, traits, jsonParts(find))
		s.DefineFor(kinds{k}, textName+"(T, "+params+") text", "As "+name+", but as text; JSON's null is NULL.", traits, jsonTexts(find))
	}
	define("->", "->>", "text", "An object's field.", func(d D, c *kernel.Call) D { return d.Field(c.Text(1)) })
	define("->", "->>", "int4", "An array's element, from 0; a negative index counts from the end.",
		func(d D, c *kernel.Call) D { return d.Element(int(c.Int(1))) })
	define("#>", "#>>", "_text", "The part at a path of keys and indexes.", followArray[D])
	define(k.Name()+"_extract_path", k.Name()+"_extract_path_text", "text...", "As #>, with the path as arguments.", followArguments[D])

	s.DefineFor(kinds{k}, k.Name()+"_typeof(T) text", "One of object, array, string, number, boolean and null.", kernel.Safe,
		kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
			return append(dst, D(c.Text(0)).Type().String()...), nil
		}))
	length := refusal{"cannot get array length of a scalar", "cannot get array length of a non-array"}
	s.DefineFor(kinds{k}, k.Name()+"_array_length(T) int4", "The number of an array's elements.", 0,
		kernel.Words(func(c *kernel.Call) (int64, error) {
			d := D(c.Text(0))
			if d.Type() != jsonb.Array {
				return 0, length.of(d.Type())
			}
			return int64(d.Len()), nil
		}))
}

// A refusal words the errors of a function that takes only arrays, or only objects.
type refusal struct{ scalar, otherContainer string }

func (r refusal) of(t jsonb.Type) error {
	if t.IsContainer() {
		return errParameter("%s", r.otherContainer)
	}
	return errParameter("%s", r.scalar)
}

func followArray[D jsonb.Document[D]](d D, c *kernel.Call) D {
	path := c.Args[1].Elements(c.Row)
	if path.Nulls.Any() {
		return nil
	}
	for i := range path.Len() {
		d = jsonb.Step(d, path.Bytes(i))
	}
	return d.Trim()
}

func followArguments[D jsonb.Document[D]](d D, c *kernel.Call) D {
	for i := 1; c.Has(i); i++ {
		d = jsonb.Step(d, c.Text(i))
	}
	return d
}

// jsonParts gives what a lookup finds without copying it, so a chain of them touches only its path.
func jsonParts[D jsonb.Document[D]](find lookup[D]) kernel.Kernel {
	return kernel.Parts(func(s []byte, c *kernel.Call) (start, end int, err error) {
		if err := D(s).CheckEscapes(); err != nil {
			return 0, 0, err
		}
		part := find(D(s), c)
		if len(part) == 0 {
			c.SetNull()
			return 0, 0, nil
		}
		start = cap(s) - cap(part)
		return start, start + len(part), nil
	})
}

func jsonTexts[D jsonb.Document[D]](find lookup[D]) kernel.Kernel {
	return kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
		d := D(c.Text(0))
		if err := d.CheckEscapes(); err != nil {
			return dst, err
		}
		part := find(d, c)
		if t := part.Type(); t == jsonb.Missing || t == jsonb.Null {
			c.SetNull()
			return dst, nil
		}
		return part.AppendUnquoted(dst), nil
	})
}
