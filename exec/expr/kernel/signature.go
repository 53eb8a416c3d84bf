package kernel

import (
	"strings"

	"github.com/streamsql/streamsql/vector"
)

var polymorphicNames = map[vector.Kind]string{
	Any: "any", AsText: "anynonarray", Same: "anycompatible", AnyArray: "anyarray", SameArray: "anycompatiblearray",
}

// A Set collects functions as they are defined.
type Set struct{ Functions []*Function }

// Define adds a function under each of its names, and returns them. A signature looks like
//
//	lpad(text, int4, text?) text
//	length char_length(text) int4
//	concat(any...) text
//	make_interval(years int4?, months int4?) interval
//
// with kinds by their names in pg_type. A bad one is a bug, and panics.
func (s *Set) Define(signature, doc string, traits Traits, k Kernel) Set {
	return s.DefineFor([]vector.Kind{vector.Unknown}, signature, doc, traits, k)
}

// DefineFor is Define for each of the kinds, for which the signature writes T.
func (s *Set) DefineFor(kinds []vector.Kind, signature, doc string, traits Traits, k Kernel) Set {
	names, rest, _ := strings.Cut(signature, "(")
	params, result, _ := strings.Cut(rest, ") ")
	first := len(s.Functions)
	for _, t := range kinds {
		f := Function{Result: parseKind(result, t), Doc: doc, Traits: traits, Kernel: k}
		f.parseParams(params, t)
		for name := range strings.FieldsSeq(names) {
			named := f
			named.Name = name
			s.Functions = append(s.Functions, &named)
		}
	}
	return Set{s.Functions[first:]}
}

// SafeIf sets that field of every function in the set.
func (s Set) SafeIf(safe func(constants []*vector.Vector) bool) {
	for _, f := range s.Functions {
		f.SafeIf = safe
	}
}

func (f *Function) parseParams(params string, t vector.Kind) {
	if params == "" {
		return
	}
	for param := range strings.SplitSeq(params, ", ") {
		param, optional := strings.CutSuffix(param, "?")
		if optional {
			f.Optional++
		}
		param, f.Variadic = strings.CutSuffix(param, "...")
		if name, kind, named := strings.Cut(param, " "); named {
			f.ParamNames, param = append(f.ParamNames, name), kind
		}
		f.Params = append(f.Params, parseKind(param, t))
	}
}

func parseKind(name string, t vector.Kind) vector.Kind {
	if name == "T" {
		return t
	}
	if element, isArray := strings.CutPrefix(name, "_"); isArray {
		return parseKind(element, t).Array()
	}
	for k, polymorphic := range polymorphicNames {
		if name == polymorphic {
			return k
		}
	}
	if k, ok := vector.KindNamed(name); ok {
		return k
	}
	panic("kernel: a signature names the unknown kind " + name)
}

// Signature gives the function as a manual would: "lpad(text, integer [, text]) → text".
func (f *Function) Signature() string {
	var list strings.Builder
	for i, param := range f.Params {
		if i >= len(f.Params)-f.Optional {
			list.WriteString(" [")
		}
		if i > 0 {
			list.WriteString(", ")
		}
		if f.ParamNames != nil {
			list.WriteString(f.ParamNames[i] + " ")
		}
		list.WriteString(kindName(param))
	}
	if f.Variadic {
		list.WriteString(", ...")
	}
	list.WriteString(strings.Repeat("]", f.Optional))
	return f.Name + "(" + strings.TrimSpace(list.String()) + ") → " + f.resultName()
}

func (f *Function) resultName() string {
	switch {
	case !f.Is(ReturnsSet):
		return kindName(f.Result)
	case f.Columns == nil:
		return "setof " + elementName(f.Result)
	}
	columns := make([]string, len(f.Columns))
	for i, column := range f.Columns {
		columns[i] = column.Name + " " + elementName(column.Function.Result)
	}
	return "setof (" + strings.Join(columns, ", ") + ")"
}

func elementName(array vector.Kind) string {
	if array == AnyArray {
		return "anyelement"
	}
	return kindName(array.Element())
}

func kindName(k vector.Kind) string {
	if IsPolymorphic(k) {
		return polymorphicNames[k]
	}
	return k.String()
}
