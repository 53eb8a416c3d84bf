package pgcatalog

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/ddl"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/vector"
)

// The OIDs of the relations that others refer to.
const (
	pgProc       = 1255
	pgClass      = 1259
	pgConstraint = 2606
	pgNamespace  = 2615
	pgRewrite    = 2618
	// firstView is the least OID of a built-in relation that PostgreSQL has as a view.
	firstView = 12000
)

func init() {
	define(pgNamespace, "pg_catalog.pg_namespace", "oid oid, nspname name, nspowner oid, nspacl _aclitem", func(s *Scope, r *Rows) {
		for _, o := range s.objects(ast.Schema) {
			r.Add(o.OID(), o.Name, s.OwnerOf(o), s.acl(o))
		}
	})
	define(pgClass, "pg_catalog.pg_class", `oid oid, relname name, relnamespace oid, reltype oid =0, reloftype oid =0, relowner oid,
		relam oid, relfilenode oid =0, reltablespace oid =0, relpages int4 =0, reltuples float4 =-1, relallvisible int4 =0,
		relallfrozen int4 =0, reltoastrelid oid =0, relhasindex bool, relisshared bool =f, relpersistence char, relkind char,
		relnatts int2, relchecks int2, relhasrules bool, relhastriggers bool =f, relhassubclass bool =f, relrowsecurity bool =f,
		relforcerowsecurity bool =f, relispopulated bool =t, relreplident char, relispartition bool =f, relrewrite oid =0,
		relfrozenxid xid =0, relminmxid xid =0, relacl _aclitem, reloptions _text, relpartbound pg_node_tree =null`, listClasses)
	define(1249, "pg_catalog.pg_attribute", `attrelid oid, attname name, atttypid oid, attlen int2, attnum int2, atttypmod int4,
		attndims int2, attbyval bool, attalign char, attstorage char, attcompression char ='', attnotnull bool, atthasdef bool,
		atthasmissing bool =f, attidentity char, attgenerated char, attisdropped bool =f, attislocal bool =t, attinhcount int2 =0,
		attcollation oid, attstattarget int2 =null, attacl _aclitem =null, attoptions _text =null, attfdwoptions _text =null,
		attmissingval anyarray =null`, listAttributes)
	define(2604, "pg_catalog.pg_attrdef", "oid oid, adrelid oid, adnum int2, adbin pg_node_tree", func(s *Scope, r *Rows) {
		for _, o := range s.objects(ast.Table, ast.Stream) {
			for i, c := range o.Columns {
				if text := c.Default + c.Generated; text != "" {
					r.Add(partOID(o, i), o.OID(), i+1, ddl.AsWritten(text))
				}
			}
		}
	})
	define(2610, "pg_catalog.pg_index", `indexrelid oid, indrelid oid, indnatts int2, indnkeyatts int2, indisunique bool,
		indnullsnotdistinct bool =f, indisprimary bool, indisexclusion bool =f, indimmediate bool =t, indisclustered bool =f,
		indisvalid bool =t, indcheckxmin bool =f, indisready bool =t, indislive bool =t, indisreplident bool =f, indkey int2vector,
		indcollation oidvector, indclass oidvector, indoption int2vector, indexprs pg_node_tree =null, indpred pg_node_tree =null`, listIndexes)
}

func listClasses(s *Scope, r *Rows) {
	for _, o := range s.classes() {
		kind := relkind(o)
		r.Add(o.OID(), o.Name, s.namespace(o), s.OwnerOf(o), accessMethod(o), len(s.Indexes(o.ID)) > 0, either(o.IsTemporary(), "t", "p"), kind,
			len(s.columnsOf(o)), len(o.Checks), ruleName(o) != "", either(kind == "r" || kind == "m", "d", "n"), s.acl(o), relOptions(o))
	}
}

// relkind is empty for an object that is not in pg_class. A stream is a table, so that every tool lists it.
func relkind(o *catalog.Object) string {
	switch o.Kind {
	case ast.Table, ast.Stream:
		return either(o.IsBuiltIn() && (o.ID >= firstView || o.Schema != catalog.PostgresSchema), "v", "r")
	case ast.View:
		return "v"
	case ast.MaterializedView:
		return "m"
	case ast.Index:
		return "i"
	}
	return ""
}

// relOptions leaves out all of a connector's that could be secret.
func relOptions(o *catalog.Object) (options []string) {
	public := slices.DeleteFunc(slices.Clone(o.Options), func(option ast.Option) bool { return option.Name != "connector" && option.Name != "format" })
	for _, option := range append(public, ddl.Options(o)...) {
		options = append(options, option.Name+"="+option.Value)
	}
	return options
}

// columnsOf returns those of a relation or an index.
func (s *Scope) columnsOf(o *catalog.Object) []catalog.Column {
	if o.Index == nil {
		return o.Columns
	}
	columns := make([]catalog.Column, len(o.Index.Columns))
	for i, position := range o.Index.Columns {
		columns[i].Column = s.ByID(o.Owner).Columns[position].Column
	}
	return columns
}

var identityCodes = map[ast.Identity]string{ast.IdentityAlways: "a", ast.IdentityByDefault: "d", ast.AutoIncrement: "d"}

func listAttributes(s *Scope, r *Rows) {
	for _, o := range s.classes() {
		for i, c := range s.columnsOf(o) {
			t := typeOf(c.Type.Kind)
			r.Add(o.OID(), c.Name, t.oid, t.size, i+1, c.Type.Typmod(), vector.BoolWord(c.Type.Kind.IsArray()), t.byValue, t.alignment, t.storage,
				c.NotNull, c.Default != "" || c.Generated != "", identityCodes[c.Identity], either(c.Generated != "", "s", ""), t.collation)
		}
	}
}

func listIndexes(s *Scope, r *Rows) {
	for _, o := range s.objects(ast.Index) {
		var collations []uint32
		for _, c := range s.columnsOf(o) {
			collations = append(collations, typeOf(c.Type.Kind).collation)
		}
		n := len(collations)
		r.Add(o.OID(), o.Owner, n, n, o.Index.Unique, o.Index.Primary, numbered(o.Index.Columns), collations, make([]int, n), make([]int, n))
	}
}

// numbered turns positions, from 0, into numbers of columns.
func numbered(positions []int) (numbers []int) {
	for _, position := range positions {
		numbers = append(numbers, position+1)
	}
	return numbers
}

// partOID is for something that belongs to a relation and has no ID: there is room for 2,048 of them.
// It is above the OIDs of objects, and fits a signed integer, which is how many clients read it.
func partOID(o *catalog.Object, part int) uint32 {
	const first = 1 << 30
	return first + uint32(o.ID<<11+uint64(part))%first
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
