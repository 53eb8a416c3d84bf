package pgcatalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/streamsql/streamsql/catalog/ddl"
	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
)

// A pgType is what pg_type says of a kind.
type pgType struct {
	oid, element, array, collation uint32
	name, spelling                 string
	size                           int16
	category                       builtin.Category
	byValue                        bool
	alignment, storage             string
}

// pseudoTypes are those of parameters that take many kinds, but for kernel.AnyArray, which has a kind of its own.
// Clients name the rest, which get numbers that no kind has.
var pseudoTypes = map[vector.Kind]pgType{
	kernel.Any: {oid: 2276, name: "any", spelling: `"any"`}, kernel.AsText: {oid: 2776, name: "anynonarray"},
	kernel.Same: {oid: 5077, name: "anycompatible"}, kernel.SameArray: {oid: 5078, name: "anycompatiblearray"},
	200: {oid: 2275, name: "cstring"}, 201: {oid: 2279, name: "trigger"}, 202: {oid: 2281, name: "internal"},
	203: {oid: 2283, name: "anyelement"}, 204: {oid: 3838, name: "event_trigger"},
}

// allKinds has those of pg_type.
var allKinds = sync.OnceValue(func() []vector.Kind {
	return append(slices.Collect(vector.AllKinds()), slices.Sorted(maps.Keys(pseudoTypes))...)
})

var pgTypes = sync.OnceValue(func() (types *[256]pgType) {
	types = new([256]pgType)
	for k := range vector.AllKinds() {
		types[k] = describeKind(k)
		if k.IsArray() {
			types[k.Element()].array = k.OID()
		}
	}
	for k, t := range pseudoTypes {
		t.category = builtin.Pseudo
		t.spelling, t.size, t.byValue, t.alignment, t.storage = either(t.spelling == "", t.name, t.spelling), 4, true, "i", "p"
		types[k] = t
	}
	types[kernel.AnyArray] = types[vector.OpaqueArray]
	return types
})

func typeOf(k vector.Kind) *pgType { return &pgTypes()[k] }

func kindWithOID(oid uint32) (vector.Kind, bool) {
	for _, k := range allKinds() {
		if typeOf(k).oid == oid {
			return k, true
		}
	}
	return 0, false
}

func describeKind(k vector.Kind) pgType {
	t := pgType{oid: k.OID(), name: k.Name(), spelling: k.String(), size: k.Size(), category: builtin.CategoryOf(k), alignment: alignmentOf(k), storage: "p"}
	if t.byValue = t.size > 0 && t.size <= 8; t.size == -1 && k.AsArray() == k {
		t.storage = either(k == vector.Numeric || k == vector.Inet || k == vector.CIDR, "m", "x")
	}
	switch {
	case k.AsArray().IsArray():
		t.element = k.AsArray().Element().OID()
	case k == vector.Name:
		t.element = vector.InternalChar.OID()
	}
	switch k.Element() {
	case vector.Name:
		t.collation = cCollation
	case vector.Text, vector.Varchar, vector.Char, vector.NodeTree:
		t.collation = defaultCollation
	}
	return t
}

func alignmentOf(k vector.Kind) string {
	switch element := k.Element(); {
	case element.Size() == 8, slices.Contains([]vector.Kind{vector.Interval, vector.ACLItem, vector.Record, vector.OpaqueArray}, element):
		return "d"
	case k.Size() == -1, k.Size() == 4:
		return "i"
	}
	return either(k.Size() == 2, "s", "c")
}

func spellings(kinds []vector.Kind) []string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = typeOf(k).spelling
	}
	return names
}

// formatType takes a negative typmod to mean that the type is known to have no modifier.
func formatType(oid uint32, typmod int32, hasTypmod bool) string {
	const header = 4
	k, known := kindWithOID(oid)
	switch {
	case !known:
		return either(oid == 0, "-", "???")
	case !hasTypmod || typeOf(k).category == builtin.Pseudo:
		return typeOf(k).spelling
	}
	t := vector.Type{Kind: k, Modified: typmod >= 0, Precision: typmod}
	switch k.Element() {
	case vector.Numeric:
		t.Modified, t.Precision, t.Scale = typmod >= header, (typmod-header)>>16, (typmod-header)<<21>>21
	case vector.Varchar, vector.Char:
		t.Modified, t.Precision = typmod > header, typmod-header
	case vector.Interval:
		t.Precision = typmod & 0xffff
	}
	return ddl.TypeName(t)
}

// ioName is that of the function with which PostgreSQL reads or writes a kind. Some clients know types by those.
func ioName(k vector.Kind, suffix string) string {
	if k.IsArray() {
		return "array_" + suffix
	}
	name, category := typeOf(k).name, typeOf(k).category
	underscored := strings.ContainsRune("DTP", rune(category)) || slices.Contains([]string{"numeric", "json", "jsonb", "uuid", "inet", "cidr", "pg_node_tree"}, name)
	return fmt.Sprint(name, either(underscored, "_", ""), suffix)
}

var ioSuffixes = []string{"in", "out", "recv", "send"}

func init() {
	define(1247, "pg_catalog.pg_type", `oid oid, typname name, typnamespace oid =11, typowner oid =10, typlen int2, typbyval bool,
		typtype char, typcategory char, typispreferred bool, typisdefined bool =t, typdelim char, typrelid oid =0, typsubscript regproc,
		typelem oid, typarray oid, typinput regproc, typoutput regproc, typreceive regproc, typsend regproc, typmodin regproc =-,
		typmodout regproc =-, typanalyze regproc =-, typalign char, typstorage char, typnotnull bool =f, typbasetype oid =0,
		typtypmod int4 =-1, typndims int4 =0, typcollation oid, typdefaultbin pg_node_tree =null, typdefault text =null,
		typacl _aclitem =null`, listTypes)
	define(2605, "pg_catalog.pg_cast", "oid oid, castsource oid, casttarget oid, castfunc oid =0, castcontext char, castmethod char =f", listCasts)
}

func listTypes(_ *Scope, r *Rows) {
	for _, k := range allKinds() {
		t, category := typeOf(k), typeOf(k).category
		io := func(suffix string) vector.Reference { return routineReference(ioName(k, suffix)) }
		r.Add(t.oid, t.name, t.size, t.byValue, either(category == builtin.Pseudo || category == builtin.Untyped, "p", "b"), string(category),
			builtin.IsPreferred(k), ",", either(t.element != 0, routineReference(subscriptHandler), vector.Reference{}), t.element, t.array,
			io("in"), io("out"), io("recv"), io("send"), t.alignment, t.storage, t.collation)
	}
}

var castContexts = map[builtin.Coercion]string{builtin.Implicit: "i", builtin.Assignment: "a", builtin.Explicit: "e"}

// listCasts leaves out, as PostgreSQL does, those of arrays and those that only go through the text form.
func listCasts(_ *Scope, r *Rows) {
	isString := func(k vector.Kind) bool { return builtin.CategoryOf(k) == builtin.Strings }
	for from := range vector.AllKinds() {
		for to := range vector.AllKinds() {
			context := castContexts[builtin.CoercionOf(from, to)]
			if context != "" && from != to && from != vector.Unknown && !from.IsArray() && !to.IsArray() && (isString(from) == isString(to) || context == "i") {
				r.Add(int(from)<<8|int(to), from.OID(), to.OID(), context)
			}
		}
	}
}
