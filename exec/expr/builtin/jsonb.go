package builtin

import (
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/jsonb"
)

func jsonbArg(c *kernel.Call, i int) jsonb.Value { return c.Args[i].JSONB(c.Row) }

func defineJSONBTests(s *kernel.Set) {
	define := func(signature, doc string, test func(c *kernel.Call) bool) {
		s.Define(signature+" bool", doc, kernel.Safe, kernel.Bools(test))
	}
	define("@> jsonb_contains(jsonb, jsonb)", "Whether the first has all that the second has.",
		func(c *kernel.Call) bool { return jsonbArg(c, 0).Contains(jsonbArg(c, 1)) })
	define("<@ jsonb_contained(jsonb, jsonb)", "Whether the second has all that the first has.",
		func(c *kernel.Call) bool { return jsonbArg(c, 1).Contains(jsonbArg(c, 0)) })
	define("? jsonb_exists(jsonb, text)", "Whether the text is a key or an element, at the outermost level.",
		func(c *kernel.Call) bool { return jsonbArg(c, 0).Has(c.Text(1)) })
	define("?| jsonb_exists_any(jsonb, _text)", "Whether ? holds for any of the texts.",
		func(c *kernel.Call) bool { return anyKeyGives(c, true) })
	define("?& jsonb_exists_all(jsonb, _text)", "Whether ? holds for all of the texts.",
		func(c *kernel.Call) bool { return !anyKeyGives(c, false) })
}

// anyKeyGives reports whether ? gives the outcome for any element of the second argument that is not NULL.
func anyKeyGives(c *kernel.Call, outcome bool) bool {
	v, keys := jsonbArg(c, 0), c.Args[1].Elements(c.Row)
	for i := range keys.Len() {
		if !keys.IsNull(i) && v.Has(keys.Bytes(i)) == outcome {
			return true
		}
	}
	return false
}

func defineJSONBEditing(s *kernel.Set) {
	s.Define("||(jsonb, jsonb) jsonb", "Merges two objects, and joins anything else as arrays.", 0,
		kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
			return jsonb.Concat(dst, jsonbArg(c, 0), jsonbArg(c, 1))
		}))
	s.Define("-(jsonb, text) jsonb", "Drops an object's field, or the matching strings of an array.", 0,
		kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
			return jsonb.DeleteKeys(dst, jsonbArg(c, 0), neverNil(c.Text(1)))
		}))
	s.Define("-(jsonb, _text) jsonb", "Drops each of the fields or strings.", 0,
		withTextList(func(dst []byte, c *kernel.Call, keys [][]byte) ([]byte, error) {
			return jsonb.DeleteKeys(dst, jsonbArg(c, 0), keys...)
		}))
	s.Define("-(jsonb, int4) jsonb", "Drops an array's element; a negative index counts from the end.", 0,
		kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
			return jsonb.DeleteElement(dst, jsonbArg(c, 0), int(c.Int(1)))
		}))
	s.Define("#-(jsonb, _text) jsonb", "Drops the part at a path.", 0, editJSONB(jsonb.Delete, jsonb.Delete, jsonb.Delete))
	s.Define("jsonb_set(jsonb, _text, jsonb, bool?) jsonb", "Replaces the part at a path; unless false, adds it if it is missing.", 0,
		editJSONB(jsonb.Set, jsonb.Replace, jsonb.Set))
	s.Define("jsonb_insert(jsonb, _text, jsonb, bool?) jsonb", "Adds a field, or an element before the one at a path; if true, after it.", 0,
		editJSONB(jsonb.InsertBefore, jsonb.InsertBefore, jsonb.InsertAfter))
	s.Define("jsonb_pretty(jsonb) text", "The text form, indented.", 0,
		kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) { return jsonbArg(c, 0).AppendPretty(dst) }))
}

// editJSONB takes the action for each state of the optional last argument.
func editJSONB(ifLeftOut, ifFalse, ifTrue jsonb.Action) kernel.Kernel {
	actions := [...]jsonb.Action{ifFalse, ifTrue, ifLeftOut}
	return withTextList(func(dst []byte, c *kernel.Call, path [][]byte) ([]byte, error) {
		edit := jsonb.Edit{Action: actions[c.IntOr(3, 2)], Path: path, Value: c.TextOr(2, nil)}
		return edit.Apply(dst, jsonbArg(c, 0))
	})
}

// withTextList hands a rule the elements of the second argument, of which just the NULLs are nil.
func withTextList(rule func(dst []byte, c *kernel.Call, list [][]byte) ([]byte, error)) kernel.Kernel {
	return kernel.Once(func(*kernel.Call) kernel.Kernel {
		var list [][]byte
		return kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
			texts := c.Args[1].Elements(c.Row)
			list = list[:0]
			for i := range texts.Len() {
				if list = append(list, nil); !texts.IsNull(i) {
					list[i] = neverNil(texts.Bytes(i))
				}
			}
			return rule(dst, c, list)
		})
	})
}

func neverNil(text []byte) []byte {
	if text == nil {
		return []byte{}
	}
	return text
}

func (t castTable) defineJSONCasts() {
	text, binary := kinds{vector.JSON}, kinds{vector.JSONB}
	t.define(text, binary, Assignment, fromText.Traits, fromText.Kernel)
	t.define(binary, text, Assignment, toText.Traits, toText.Kernel)
	t.define(binary, kinds{vector.Bool}, Explicit, 0, castJSONB(jsonb.Boolean, func(_ *kernel.Call, v jsonb.Value) (int64, error) {
		return vector.BoolWord(v.Bool()), nil
	}))
	t.define(binary, kinds{vector.Numeric}, Explicit, 0, castJSONB(jsonb.Number, func(c *kernel.Call, v jsonb.Value) (int64, error) {
		return c.Out.StoreNumeric(v.Numeric()), nil
	}))
	t.define(binary, integers, Explicit, 0, inRange(castJSONB(jsonb.Number, func(c *kernel.Call, v jsonb.Value) (int64, error) {
		return roundToInteger(v.Numeric(), c.Type.Kind)
	})))
	t.define(binary, floats, Explicit, 0, castJSONB(jsonb.Number, func(c *kernel.Call, v jsonb.Value) (int64, error) {
		f, err := v.Numeric().Float(widthOf(c.Type.Kind))
		return floatWord(f), err
	}))
}

// castJSONB converts the scalars of one type. JSON's null becomes NULL.
func castJSONB(from jsonb.Type, convert func(c *kernel.Call, v jsonb.Value) (int64, error)) kernel.Kernel {
	return kernel.Words(func(c *kernel.Call) (int64, error) {
		v := jsonbArg(c, 0)
		name := v.Type().String()
		switch v.Type() {
		case from:
			return convert(c, v)
		case jsonb.Null:
			c.SetNull()
			return 0, nil
		case jsonb.Number:
			name = vector.Numeric.String()
		}
		return 0, errParameter("cannot cast jsonb %s to type %s", name, c.Type.Kind)
	})
}
