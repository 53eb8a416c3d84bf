package builtin

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/vector/jsonb"
)

var errNullKey = sqlerr.New(pgerrcode.NullValueNotAllowedDataException, "null value not allowed for object key")

func defineJSONBuilding(s *kernel.Set) {
	for _, name := range []string{"json", "jsonb"} {
		define := func(signature, doc string, traits kernel.Traits, rule jsonRule) {
			s.Define(signature+" "+name, doc, traits, composeJSON(rule))
		}
		define("to_"+name+"(any)", "The value as JSON.", 0, func(dst []byte, j *jsonComposer) ([]byte, error) {
			if j.Args[0].Kind == vector.Unknown {
				return dst, kernel.ErrUnknownArgument
			}
			return j.appendArgument(dst, 0), nil
		})
		define(name+"_build_array(any...?)", "An array of the arguments.", kernel.SeesNulls, buildJSONArray)
		define(name+"_build_object(any...?)", "An object of the arguments: key, value, key, value...", kernel.SeesNulls, buildJSONObject)
		define(name+"_object(_text)", "An object of strings, from key, value, key, value...", 0, jsonObjectOfPairs)
		define(name+"_object(_text, _text)", "An object of strings, from its keys and its values.", 0, jsonObjectOfLists)
		define(name+"_strip_nulls("+name+", bool?)", "Drops null fields at every depth; if true, null elements too.", 0, stripJSONNulls)
	}
	s.Define("array_to_json(anyarray, bool?) json", "The array as JSON; if true, with a line for each element.", 0,
		composeJSON(func(dst []byte, j *jsonComposer) ([]byte, error) {
			return j.writers[0].AppendArray(dst, j.Args[0], j.Row, j.separator()), nil
		}))
}

// A jsonRule appends JSON text. If the call gives a jsonb, that is parsed from the text.
type jsonRule func(dst []byte, j *jsonComposer) ([]byte, error)

// A jsonComposer gives a call's arguments as JSON, whatever their kinds.
type jsonComposer struct {
	*kernel.Call
	writers        []*form.JSONWriter
	text, argument []byte // scratch
}

func composeJSON(rule jsonRule) kernel.Kernel {
	return kernel.Once(func(c *kernel.Call) kernel.Kernel {
		j := &jsonComposer{Call: c}
		for _, arg := range c.Args {
			j.writers = append(j.writers, form.NewJSONWriter(arg.Kind, c.Zone))
		}
		return kernel.Texts(func(dst []byte, c *kernel.Call) (_ []byte, err error) {
			if c.Type.Kind == vector.JSON {
				return rule(dst, j)
			}
			if j.text, err = rule(j.text[:0], j); err != nil {
				return dst, err
			}
			return jsonb.Parse(dst, j.text)
		})
	})
}

func (j *jsonComposer) appendArgument(dst []byte, i int) []byte {
	dst = j.writers[i].Append(dst, j.Args[i], j.Row)
	ceiling.Enforce(len(dst))
	return dst
}

// separator goes between members: with a new line if the second argument is true.
func (j *jsonComposer) separator() string {
	if j.IntOr(1, 0) != 0 {
		return ",\n "
	}
	return ","
}

// separate goes before member i of a container.
func separate(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, ", "...)
	}
	return dst
}

func buildJSONArray(dst []byte, j *jsonComposer) ([]byte, error) {
	dst = append(dst, '[')
	for i := range j.Args {
		dst = j.appendArgument(separate(dst, i), i)
	}
	return append(dst, ']'), nil
}

func buildJSONObject(dst []byte, j *jsonComposer) (_ []byte, err error) {
	if len(j.Args)%2 != 0 {
		return dst, errParameter("argument list must have even number of elements").
			WithHint("The arguments of %s_build_object() must consist of alternating keys and values.", j.Type.Kind)
	}
	dst = append(dst, '{')
	for i := 0; j.Has(i); i += 2 {
		switch {
		case j.IsNull(i) && j.Type.Kind == vector.JSON:
			return dst, errNullKey
		case j.IsNull(i):
			return dst, errParameter("argument %d: key must not be null", i+1)
		}
		if dst, err = j.writers[i].AppendKey(separate(dst, i), j.Args[i], j.Row); err != nil {
			return dst, err
		}
		dst = j.appendArgument(append(dst, " : "...), i+1)
	}
	return append(dst, '}'), nil
}

func jsonObjectOfPairs(dst []byte, j *jsonComposer) ([]byte, error) {
	pairs := j.Args[0].Elements(j.Row)
	if pairs.Len()%2 != 0 {
		return dst, sqlerr.New(pgerrcode.ArraySubscriptError, "array must have even number of elements")
	}
	return appendStringFields(dst, &pairs, &pairs, 2)
}

func jsonObjectOfLists(dst []byte, j *jsonComposer) ([]byte, error) {
	keys, values := j.Args[0].Elements(j.Row), j.Args[1].Elements(j.Row)
	switch {
	case (keys.Len() == 0) != (values.Len() == 0):
		return dst, sqlerr.New(pgerrcode.ArraySubscriptError, "wrong number of array subscripts")
	case keys.Len() != values.Len():
		return dst, sqlerr.New(pgerrcode.ArraySubscriptError, "mismatched array dimensions")
	}
	return appendStringFields(dst, &keys, &values, 1)
}

// appendStringFields makes a field of each stride rows: the first of keys, and the last of values.
func appendStringFields(dst []byte, keys, values *vector.Vector, stride int) ([]byte, error) {
	dst = append(dst, '{')
	for i := 0; i < keys.Len(); i += stride {
		if keys.IsNull(i) {
			return dst, errNullKey
		}
		dst = append(jsonb.AppendQuoted(separate(dst, i), keys.Bytes(i)), " : "...)
		if value := i + stride - 1; values.IsNull(value) {
			dst = append(dst, "null"...)
		} else {
			dst = jsonb.AppendQuoted(dst, values.Bytes(value))
		}
	}
	return append(dst, '}'), nil
}

func stripJSONNulls(dst []byte, j *jsonComposer) ([]byte, error) {
	j.argument = j.appendArgument(j.argument[:0], 0)
	text := jsonb.Text(j.argument)
	if err := text.CheckEscapes(); err != nil {
		return dst, err
	}
	return text.AppendWithoutNulls(dst, j.IntOr(1, 0) != 0), nil
}
