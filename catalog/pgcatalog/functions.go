package pgcatalog

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/postgres"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

func init() {
	expr.Extend(func(set *kernel.Set) {
		f := functions{set}
		f.defineDefinitions()
		f.defineRoutines()
		f.defineComments()
		f.defineVisibility()
		f.defineSizes()
		f.defineServer()
		f.defineAbsent()
	})
}

type functions struct{ *kernel.Set }

// A call is a kernel's, at one row.
type call struct {
	*kernel.Call
	*Scope
}

// oid returns argument i, which may also be a reference.
func (c call) oid(i int) uint32 {
	if c.Args[i].Kind.IsReference() {
		return c.Args[i].Reference(c.Row).OID
	}
	return uint32(c.Int(i))
}

func (c call) text(i int) string { return string(c.TextOr(i, nil)) }

func (c call) flag(i int) bool { return c.IntOr(i, 0) != 0 }

// rule makes a kernel from what gives a row's value, as Rows.Add takes it, or an error.
func rule(value func(call) any) kernel.Kernel {
	return func(c *kernel.Call) error {
		one := vector.New(c.Type.Kind)
		for row := range c.Rows() {
			result := value(call{c, Of(c)})
			if err, failed := result.(error); failed {
				return err
			}
			one.Reset()
			if appendValue(one, result); one.IsNull(0) {
				c.SetNull()
			} else {
				c.Out.Words[row] = c.Out.Store(one, 0)
			}
		}
		return nil
	}
}

// define adds a function that cannot fail.
func (f functions) define(signature, doc string, value func(call) any) {
	f.Define(signature, doc, kernel.ReadsCatalog|kernel.Safe, rule(value))
}

// ofClass gives NULL unless the first argument is in pg_class.
func ofClass(value func(call, *catalog.Object) any) func(call) any {
	return func(c call) any {
		if o := c.class(c.oid(0)); o != nil {
			return value(c, o)
		}
		return nil
	}
}

// ofRoutine gives NULL unless the first argument is in pg_proc.
func ofRoutine(value func(call, *routine) any) func(call) any {
	return func(c call) any {
		if p := c.routine(c.oid(0)); p != nil {
			return value(c, p)
		}
		return nil
	}
}

// ofNamed is ofClass for a relation's name, which must exist.
func ofNamed(value func(call, *catalog.Object) any) kernel.Kernel {
	return rule(func(c call) any {
		oid, err := c.OIDOf(vector.RegClass, c.text(0))
		if err != nil {
			return err
		}
		return value(c, c.ByOID(oid))
	})
}

func (f functions) defineDefinitions() {
	f.Define("format_type(oid, int4) text", "A type's name in SQL, with the modifier that an atttypmod stands for.",
		kernel.ReadsCatalog|kernel.Safe|kernel.SeesNulls, rule(func(c call) any {
			return either[any](c.IsNull(0), nil, formatType(c.oid(0), int32(c.Int(1)), !c.IsNull(1)))
		}))
	f.define("pg_get_expr(pg_node_tree, oid, bool?) text", "An expression from the catalog, as it was written.", func(c call) any { return c.text(0) })
	const viewDoc = "The query of a view, as it was written."
	view := func(c call, o *catalog.Object) any { return OrNull(c.viewDefinition(o)) }
	f.define("pg_get_viewdef(oid, bool?) text", viewDoc, ofClass(view))
	f.define("pg_get_viewdef(oid, int4) text", viewDoc, ofClass(view))
	f.Define("pg_get_viewdef(text, bool?) text", viewDoc, kernel.ReadsCatalog, ofNamed(view))
	f.define("pg_get_ruledef(oid, bool?) text", "The query of a view or the watermark of a stream, as a rule.", ofClass(func(c call, o *catalog.Object) any {
		return either[any](ruleName(o) == "", nil, c.ruleDefinition(o))
	}))
	const indexDoc = "The CREATE INDEX for an index, or the column that has a number above 0."
	f.define("pg_get_indexdef(oid) text", indexDoc, ofClass(indexPart))
	f.define("pg_get_indexdef(oid, int4, bool) text", indexDoc, ofClass(indexPart))
	f.define("pg_get_constraintdef(oid, bool?) text", "A constraint as CREATE TABLE takes it.", func(c call) any {
		if found := c.constraints().byOID[c.oid(0)]; found != nil {
			return c.constraintDefinition(found, c.flag(1))
		}
		return nil
	})
	f.define("pg_get_userbyid(oid) name", "The name of a role.", func(c call) any { return roleName(c.Scope.Catalog, catalog.ID(c.oid(0))) })
}

func indexPart(c call, o *catalog.Object) any {
	switch number := int(c.IntOr(1, 0)); {
	case o.Index == nil:
		return nil
	case number == 0:
		return c.indexDefinition(o, c.flag(2))
	case number < 0 || number > len(o.Index.Columns):
		return ""
	default:
		return parser.QuoteIdent(c.columnsOf(o)[number-1].Name)
	}
}

func (f functions) defineRoutines() {
	f.define("pg_get_function_arguments pg_get_function_identity_arguments(oid) text", "A function's parameters.",
		ofRoutine(func(_ call, p *routine) any { return p.arguments() }))
	f.define("pg_get_function_result(oid) text", "A function's result type.", ofRoutine(func(_ call, p *routine) any { return p.result() }))
	f.define("pg_get_function_sqlbody(oid) text", "The body of a SQL function.", ofRoutine(func(c call, p *routine) any { return OrNull(c.body(p)) }))
	f.define("pg_get_functiondef(oid) text", "The CREATE OR REPLACE for a SQL function.", ofRoutine(func(c call, p *routine) any {
		if p.IsBuiltIn() {
			return nil
		}
		return "CREATE OR REPLACE FUNCTION " + c.writer().Function(p.Object, c.writer().Qualified(p.Object)) + "\n"
	}))
	f.define("oidvectortypes(oidvector) text", "The names of some types.", func(c call) any {
		var names []string
		for _, oid := range c.Elements(0).Words {
			names = append(names, formatType(uint32(oid), 0, false))
		}
		return strings.Join(names, ", ")
	})
}

func (f functions) defineComments() {
	f.define("obj_description shobj_description(oid, name?) text", "The comment on an object, which the named catalog relation lists.",
		func(c call) any { return OrNull(c.comment(c.oid(0), c.text(1))) })
	f.define("col_description(oid, int4) text", "The comment on a relation's column, by its number.", ofClass(func(c call, o *catalog.Object) any {
		if number := int(c.Int(1)); number > 0 && number <= len(o.Columns) {
			return OrNull(o.Columns[number-1].Comment)
		}
		return either(c.Int(1) == 0, OrNull(o.Comment), nil)
	}))
}

func (f functions) defineVisibility() {
	const doc = "Whether the search path finds an object by its name alone."
	f.define("pg_table_is_visible(oid) bool", doc, ofClass(func(c call, o *catalog.Object) any { return c.IsVisible(o) }))
	f.define("pg_function_is_visible(oid) bool", doc, ofRoutine(func(c call, p *routine) any { return p.IsBuiltIn() || c.IsVisible(p.Object) }))
	f.define("pg_type_is_visible pg_collation_is_visible pg_operator_is_visible(oid) bool", doc, func(call) any { return true })
	f.define("pg_my_temp_schema() oid", "The session's schema for temporary objects, or 0.", func(c call) any {
		if o := c.Schema(ast.TemporarySchema); o != nil {
			return o.OID()
		}
		return 0
	})
	f.define("pg_is_other_temp_schema(oid) bool", "Whether a schema has another session's temporary objects.", func(c call) any {
		o := c.ByOID(c.oid(0))
		return o != nil && o.Kind == ast.Schema && c.isOthersTemporary(o.Name)
	})
	f.define("current_schemas(bool) _name", "The schemas on the search path that exist and, if asked, those that are searched anyway.",
		func(c call) any {
			path := slices.DeleteFunc(c.Path(c.flag(0)), func(name string) bool { return c.Schema(name) == nil || catalog.IsTemporary(name) && !c.flag(0) })
			return append([]string{}, path...)
		})
}

func (f functions) defineSizes() {
	size := func(c call, o *catalog.Object) any {
		_, bytes := c.Storage.Measure(o)
		return bytes
	}
	const traits = kernel.ReadsCatalog | kernel.Safe | kernel.Volatile
	f.Define("pg_table_size pg_relation_size pg_total_relation_size(regclass) int8", "The bytes that a relation's rows take.", traits, rule(ofClass(size)))
	f.define("pg_indexes_size(regclass) int8", "0: indexes are kept only in memory.", ofClass(func(call, *catalog.Object) any { return 0 }))
	f.DefineFor([]vector.Kind{vector.Name, vector.OID}, "pg_database_size pg_tablespace_size(T) int8", "The bytes that the rows of all relations take.",
		traits, rule(func(c call) any {
			var total int64
			for _, o := range c.readable() {
				total += size(c, o).(int64)
			}
			return total
		}))
}

func (f functions) defineServer() {
	f.define("pg_encoding_to_char(int4) name", "The name of an encoding's number. Only UTF8 has one.",
		func(c call) any { return either(c.Int(0) == utf8Encoding, "UTF8", "") })
	f.define("pg_char_to_encoding(name) int4", "The number of an encoding, or -1.",
		func(c call) any { return either(strings.EqualFold(c.text(0), "UTF8"), utf8Encoding, -1) })
	f.define("pg_is_in_recovery() bool", "False: a server takes no connection until it has recovered.", func(call) any { return false })
	f.define("getdatabaseencoding pg_client_encoding() name", "UTF8.", func(call) any { return "UTF8" })
	f.define("pg_tablespace_location(oid) text", "Empty: there is only the data directory.", func(call) any { return "" })

	options := f.DefineRows("pg_options_to_table(_text) _text", "A row for each name=value of a relation's options.", kernel.ReadsCatalog, nil)
	for i, name := range []string{"option_name", "option_value"} {
		f.Column(options, name, "_text", rule(func(c call) any {
			parts, elements := []any{}, c.Elements(0)
			for row := range elements.Len() {
				name, value, hasValue := strings.Cut(string(elements.Bytes(row)), "=")
				parts = append(parts, either[any](i == 0, name, either[any](hasValue, value, nil)))
			}
			return parts
		}))
	}

	keywords := f.DefineRows("pg_get_keywords() _text", "The key words of PostgreSQL's grammar.", kernel.ReadsCatalog, nil)
	column := func(name, result string, value func(postgres.Keyword) any) {
		f.Column(keywords, name, result, rule(func(call) any {
			var values []any
			for _, keyword := range postgres.Keywords() {
				values = append(values, value(keyword))
			}
			return values
		}))
	}
	column("word", "_text", func(k postgres.Keyword) any { return k.Word })
	column("catcode", "_char", func(k postgres.Keyword) any { return k.Category })
	column("barelabel", "_bool", func(k postgres.Keyword) any { return k.BareLabel })
	column("catdesc", "_text", func(k postgres.Keyword) any { return keywordCategories[k.Category] })
	column("baredesc", "_text", func(k postgres.Keyword) any { return either(k.BareLabel, "can be bare label", "requires AS") })
}

var keywordCategories = map[string]string{
	"U": "unreserved", "C": "unreserved (cannot be function or type name)", "T": "reserved (can be function or type name)", "R": "reserved",
}

// defineAbsent adds the functions that ask about what no catalog of ours has.
func (f functions) defineAbsent() {
	null, none := func(call) any { return nil }, rule(func(call) any { return []any{} })
	f.define("pg_get_triggerdef pg_get_partkeydef pg_get_partition_constraintdef pg_get_statisticsobjdef pg_get_statisticsobjdef_columns(oid, bool?) text",
		"NULL: there are no triggers, partitions or extended statistics.", null)
	f.define("pg_conversion_is_visible pg_opclass_is_visible pg_opfamily_is_visible pg_statistics_obj_is_visible pg_ts_config_is_visible "+
		"pg_ts_dict_is_visible pg_ts_parser_is_visible pg_ts_template_is_visible(oid) bool", "NULL: there are no such objects.", null)
	f.define("pg_stat_get_numscans(oid) int8", "0: scans are not counted.", func(call) any { return 0 })
	f.define("pg_relation_is_publishable(regclass) bool", "False: there are no publications.", ofClass(func(call, *catalog.Object) any { return false }))
	f.Define("pg_get_serial_sequence(text, text) text", "NULL: a serial column has no sequence of its own.", kernel.ReadsCatalog,
		ofNamed(func(c call, o *catalog.Object) any {
			if o.ColumnNamed(c.text(1)) < 0 {
				return sqlerr.New(pgerrcode.UndefinedColumn, "column %q of relation %q does not exist", c.text(1), o.Name)
			}
			return nil
		}))
	noRows := func(signature, doc string, columns ...string) {
		rows := f.DefineRows(signature, doc, kernel.ReadsCatalog, none)
		for _, column := range columns {
			name, result, _ := strings.Cut(column, " ")
			f.Column(rows, name, result, none)
		}
	}
	noRows("pg_partition_ancestors(regclass) _regclass", "No rows: there are no partitions.", "relid _regclass")
	noRows("pg_partition_tree(regclass) _regclass", "No rows: there are no partitions.", "relid _regclass", "parentrelid _regclass", "isleaf _bool", "level _int4")
	noRows("pg_available_extensions() _text", "No rows: there are no extensions.", "name _name", "default_version _text", "comment _text")
}
