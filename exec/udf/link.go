package udf

import (
	"reflect"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// A Set is an engine's functions, by name. It never changes.
type Set map[string]*Function

// Link gives its Code to every Function within a value that has been loaded from JSON, and that nothing uses yet.
// It links all that it can, and reports one that it cannot.
func (s Set) Link(loaded any) (missing *sqlerr.Error) {
	eachFunction(reflect.ValueOf(loaded), func(f *Function) {
		known := s[f.Name]
		if known != nil && known.String() == f.String() {
			f.Code = known.Code
			return
		}
		missing = sqlerr.New(pgerrcode.UndefinedFunction, "the Go %s is not registered", f)
		if known != nil {
			missing = missing.WithDetail("The program has registered the %s.", known)
		}
	})
	return missing
}

// eachFunction goes by reflection, so that no operator or clause that holds an expression can be forgotten.
func eachFunction(v reflect.Value, visit func(*Function)) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if f, ok := reflect.TypeAssert[*Function](v); ok && f != nil {
			visit(f)
		} else {
			eachFunction(v.Elem(), visit)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" {
				eachFunction(value, visit)
			}
		}
	case reflect.Slice, reflect.Array, reflect.Map:
		if v.Type().Elem().Kind() < reflect.Array { // numbers, as a constant may have by the million
			return
		}
		for _, element := range v.Seq2() {
			eachFunction(element, visit)
		}
	}
}
