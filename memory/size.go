package memory

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/streamsql/streamsql/vector"
)

// Apart keeps SizeOf out of a struct that has it as a field. So does a lock or an atomic value, which shows that it is shared.
type Apart struct{}

// samples is how many elements of a long slice or map stand for the others.
const samples = 16

var (
	apartType  = reflect.TypeFor[Apart]()
	vectorType = reflect.TypeFor[vector.Vector]()
	// leading caches, for each type, whether its values can lead to more memory.
	leading sync.Map
)

// SizeOf estimates the bytes that can be reached from v, which nothing may be changing.
// Its cost follows the number of fields, not of rows.
func SizeOf(v any) int64 {
	bytes, _ := survey(v)
	return bytes
}

func survey(v any) (bytes, largestVector int64) {
	w := &walk{counted: map[unsafe.Pointer]bool{}}
	bytes = w.beyond(reflect.ValueOf(v))
	return bytes, w.largestVector
}

type walk struct {
	counted       map[unsafe.Pointer]bool
	largestVector int64
}

func (w *walk) first(address unsafe.Pointer) bool {
	seen := w.counted[address]
	w.counted[address] = true
	return address != nil && !seen
}

// beyond is the bytes that v leads to, without its own.
func (w *walk) beyond(v reflect.Value) (bytes int64) {
	if !v.IsValid() || !leads(v.Type()) {
		return 0
	}
	switch v.Kind() {
	case reflect.String:
		return int64(v.Len())
	case reflect.Interface:
		return w.beyond(v.Elem())
	case reflect.Pointer:
		if w.first(v.UnsafePointer()) {
			return int64(v.Type().Elem().Size()) + w.beyond(v.Elem())
		}
	case reflect.Slice:
		if v.Cap() > 0 && w.first(v.UnsafePointer()) {
			return int64(v.Cap())*int64(v.Type().Elem().Size()) + w.elements(v)
		}
	case reflect.Array:
		return w.elements(v)
	case reflect.Map:
		if v.Len() > 0 && w.first(v.UnsafePointer()) {
			return w.entries(v)
		}
	default:
		if v.Type() == vectorType && v.CanAddr() {
			bytes = int64((*vector.Vector)(v.Addr().UnsafePointer()).Footprint())
			w.largestVector = max(w.largestVector, bytes)
			return bytes
		}
		for i := range v.NumField() {
			bytes += w.beyond(v.Field(i))
		}
	}
	return bytes
}

func (w *walk) elements(v reflect.Value) (bytes int64) {
	n := v.Len()
	if n == 0 || !leads(v.Type().Elem()) {
		return 0
	}
	taken := n
	if n > 4*samples { // a shorter one may be columns, which are not alike
		taken = samples
	}
	for i := range taken {
		bytes += w.beyond(v.Index(i * n / taken))
	}
	return bytes * int64(n) / int64(taken)
}

func (w *walk) entries(v reflect.Value) (bytes int64) {
	var taken int64
	for entry := v.MapRange(); taken < samples && entry.Next(); taken++ {
		bytes += w.beyond(entry.Key()) + w.beyond(entry.Value())
	}
	slot := int64(v.Type().Key().Size() + v.Type().Elem().Size() + 1)
	return int64(v.Len()) * (2*slot + bytes/taken) // a map's slots are about half full
}

func leads(t reflect.Type) (does bool) {
	switch t.Kind() {
	case reflect.String, reflect.Interface, reflect.Pointer, reflect.Slice, reflect.Map:
		return true
	case reflect.Array:
		return leads(t.Elem())
	case reflect.Struct:
		if known, found := leading.Load(t); found {
			return known.(bool)
		}
		does = slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return leads(f.Type) }) && !isShared(t)
		leading.Store(t, does)
	}
	return does
}

func isShared(t reflect.Type) bool {
	for field := range t.Fields() {
		if from := field.Type.PkgPath(); field.Type == apartType || from == "sync" || from == "sync/atomic" {
			return true
		}
	}
	return false
}
