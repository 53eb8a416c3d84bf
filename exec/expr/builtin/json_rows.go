package builtin

import (
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
	"github.com/streamsql/streamsql/vector/jsonb"
)

func defineJSONRows(s *kernel.Set) {
	defineJSONRowsOf[jsonb.Text](s, vector.JSON,
		func(name string) refusal {
			return refusal{"cannot call " + name + " on a scalar", "cannot call " + name + " on a non-array"}
		},
		func(string) refusal {
			return refusal{"cannot deconstruct a scalar", "cannot deconstruct an array as an object"}
		})
	defineJSONRowsOf[jsonb.Value](s, vector.JSONB,
		func(string) refusal {
			return refusal{"cannot extract elements from a scalar", "cannot extract elements from an object"}
		},
		func(name string) refusal {
			message := "cannot call " + name + " on a non-object"
			return refusal{message, message}
		})
}

// defineJSONRowsOf takes how each function, by its name, refuses what is no array or no object.
func defineJSONRowsOf[D jsonb.Document[D]](s *kernel.Set, k vector.Kind, noArray, noObject func(name string) refusal) {
	define := func(name string, result vector.Kind, doc string, rows kernel.Kernel) kernel.Set {
		return s.DefineRows(name+"("+k.Name()+") "+result.Array().Name(), doc, 0, rows)
	}
	for _, values := range []struct {
		suffix, doc string
		kind        vector.Kind
	}{{"", ".", k}, {"_text", ", as text.", vector.Text}} {
		name := k.Name() + "_array_elements" + values.suffix
		elements := jsonMembers[D]{jsonb.Array, noArray(name)}.column(false)
		s.Column(define(name, values.kind, "A row for each element of an array"+values.doc, elements), "value", values.kind.Array().Name(), elements)

		name = k.Name() + "_each" + values.suffix
		fields := jsonMembers[D]{jsonb.Object, noObject(name)}
		each := define(name, values.kind, "A row of key and value for each field of an object"+values.doc, fields.column(false))
		s.Column(each, "key", "_text", fields.column(true))
		s.Column(each, "value", values.kind.Array().Name(), fields.column(false))
	}
	defineKeyword(s, JSONColumn, "("+k.Name()+", text, text) any", 0, kernel.Once(jsonColumn[D]))
	name := k.Name() + "_object_keys"
	fields := jsonMembers[D]{jsonb.Object, refusal{"cannot call " + name + " on a scalar", "cannot call " + name + " on an array"}}
	define(name, vector.Text, "A row for each key of an object.", fields.column(true))
}

// jsonColumn gives a field as text, as JSON, or as an array of either. JSON's null is NULL.
func jsonColumn[D jsonb.Document[D]](c *kernel.Call) kernel.Kernel {
	function, list := string(c.Constants[2].Bytes(0)), vector.New(c.Type.Kind.Element())
	noObject := refusal{"cannot call " + function + " on a scalar", "cannot call " + function + " on an array"}
	elements := jsonMembers[D]{jsonb.Array, refusal{"expected JSON array", "expected JSON array"}}
	return kernel.Words(func(c *kernel.Call) (int64, error) {
		object := D(c.Text(0))
		if object.Type() != jsonb.Object {
			return 0, noObject.of(object.Type())
		}
		if err := object.CheckEscapes(); err != nil {
			return 0, err
		}
		switch value := object.Field(c.Text(1)); {
		case len(value) == 0 || value.Type() == jsonb.Null:
			c.SetNull()
			return 0, nil
		case c.Type.Kind.IsArray():
			if err := elements.collect(list, value, false); err != nil {
				return 0, err
			}
			return array.StoreAll(&c.Out, list)
		case c.Type.Kind == vector.Text:
			start := len(c.Out.Data)
			c.Out.Data = value.AppendUnquoted(c.Out.Data)
			return c.Out.SpanFrom(start)
		default:
			return c.Out.StoreBytes(value), nil
		}
	})
}

// jsonMembers lists the members of one type of container.
type jsonMembers[D jsonb.Document[D]] struct {
	container jsonb.Type
	refusal   refusal
}

// column returns the kernel that gives the keys or the values as an array, of the call's type.
func (m jsonMembers[D]) column(keys bool) kernel.Kernel {
	return kernel.Once(func(c *kernel.Call) kernel.Kernel {
		list := vector.New(c.Type.Kind.Element())
		return kernel.Words(func(c *kernel.Call) (int64, error) {
			if err := m.collect(list, D(c.Text(0)), keys); err != nil {
				return 0, err
			}
			return array.StoreAll(&c.Out, list)
		})
	})
}

func (m jsonMembers[D]) collect(list *vector.Vector, d D, keys bool) error {
	if d.Type() != m.container {
		return m.refusal.of(d.Type())
	}
	if list.Kind == vector.Text {
		if err := d.CheckEscapes(); err != nil {
			return err
		}
	}
	list.Reset()
	for key, member := range d.Members() {
		if keys {
			member = key
		}
		switch start := len(list.Data); {
		case list.Kind != vector.Text:
			list.AppendBytes(member)
		case member.Type() == jsonb.Null:
			list.AppendNull()
		default:
			list.Data = member.AppendUnquoted(list.Data)
			word, err := list.SpanFrom(start)
			if err != nil {
				return err
			}
			list.AppendWord(word)
		}
		ceiling.Enforce(list.Size())
	}
	return nil
}
