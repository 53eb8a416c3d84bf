package pgcatalog

import (
	"fmt"
	"strings"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/ddl"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/vector"
)

// The names by which information_schema refers to a relation and to a constraint.
const (
	tableName      = "table_catalog name =database, table_schema name, table_name name"
	constraintName = "constraint_catalog name =database, constraint_schema name, constraint_name name"
)

// nulls declares columns of one type that are always NULL.
func nulls(typeName, names string) string {
	return strings.Join(strings.Fields(names), " "+typeName+" =null, ") + " " + typeName + " =null"
}

// typeColumns are those that Rows get from typeFacts.
var typeColumns = `data_type varchar, character_maximum_length int4, character_octet_length int4, numeric_precision int4,
	numeric_precision_radix int4, numeric_scale int4, datetime_precision int4, interval_type varchar =null, interval_precision int4 =null`

func init() {
	define(13348, "information_schema.information_schema_catalog_name", "catalog_name name =database", fixed([]any{}))
	define(13371, "information_schema.character_sets", `character_set_catalog name =null, character_set_schema name =null,
		character_set_name name =UTF8, character_repertoire name =UCS, form_of_use name =UTF8, default_collate_catalog name =database,
		default_collate_schema name =pg_catalog, default_collate_name name =C`, fixed([]any{}))
	define(13502, "information_schema.schemata", "catalog_name name =database, schema_name name, schema_owner name, "+
		nulls("name", "default_character_set_catalog default_character_set_schema default_character_set_name")+", sql_path varchar =null",
		func(s *Scope, r *Rows) {
			for _, o := range s.objects(ast.Schema) {
				r.addAbout(o, o.Name, s.ownerName(o))
			}
		})
	define(13545, "information_schema.tables", tableName+`, table_type varchar, self_referencing_column_name name =null,
		reference_generation varchar =null, `+nulls("name", "user_defined_type_catalog user_defined_type_schema user_defined_type_name")+
		", is_insertable_into varchar, is_typed varchar =NO, commit_action varchar =null", func(s *Scope, r *Rows) {
		for _, o := range s.readable() {
			kind := either(relkind(o) == "r", "BASE TABLE", "VIEW")
			r.addAbout(o, o.Schema, o.Name, either(o.IsTemporary() && kind != "VIEW", "LOCAL TEMPORARY", kind), yesOrNo(o.IsWritable()))
		}
	})
	define(13603, "information_schema.views", tableName+`, view_definition varchar, check_option varchar =NONE, is_updatable varchar =NO,
		is_insertable_into varchar =NO, is_trigger_updatable varchar =NO, is_trigger_deletable varchar =NO,
		is_trigger_insertable_into varchar =NO`, func(s *Scope, r *Rows) {
		for _, o := range s.readable() {
			if relkind(o) != "r" {
				r.addAbout(o, o.Schema, o.Name, OrNull(s.viewDefinition(o)))
			}
		}
	})
	define(13598, "information_schema.view_table_usage", "view_catalog name =database, view_schema name, view_name name, "+tableName, listTableUsage)
	define(13416, "information_schema.columns", tableName+", column_name name, ordinal_position int4, column_default varchar, is_nullable varchar, "+
		typeColumns+", "+nulls("name", `character_set_catalog character_set_schema character_set_name collation_catalog collation_schema
		collation_name domain_catalog domain_schema domain_name`)+", udt_catalog name =database, udt_schema name =pg_catalog, udt_name name, "+
		nulls("name", "scope_catalog scope_schema scope_name")+`, maximum_cardinality int4 =null, dtd_identifier name,
		is_self_referencing varchar =NO, is_identity varchar, identity_generation varchar, identity_start varchar, identity_increment varchar,
		identity_maximum varchar, identity_minimum varchar, identity_cycle varchar =NO, is_generated varchar, generation_expression varchar,
		is_updatable varchar`, listColumns)
}

func yesOrNo(b bool) string { return either(b, "YES", "NO") }

func listTableUsage(s *Scope, r *Rows) {
	for _, view := range s.objects(ast.View, ast.MaterializedView) {
		for _, id := range view.Needs {
			if o := s.ByID(id); o.Function == nil {
				r.addAbout(o, view.Schema, view.Name, o.Schema, o.Name)
			}
		}
	}
}

func listColumns(s *Scope, r *Rows) {
	var row []any
	for _, o := range s.readable() {
		for i, c := range o.Columns {
			row = append(row[:0], o.Schema, o.Name, c.Name, i+1, OrNull(ddl.AsWritten(c.Default)), yesOrNo(!c.NotNull))
			row = append(appendTypeFacts(row, c.Type), c.Type.Kind.Name(), fmt.Sprint(i+1), yesOrNo(c.Identity != ""))
			if c.Identity == "" {
				row = append(row, nil, nil, nil, nil, nil)
			} else {
				row = append(row, ddl.Generation(c.Identity), 1, 1, uint64(1)<<(8*c.Type.Kind.Size()-1)-1, 1)
			}
			row = append(row, either(c.Generated != "", "ALWAYS", "NEVER"), OrNull(ddl.AsWritten(c.Generated)), yesOrNo(o.MayRetract() && o.IsWritable()))
			r.addAbout(o, row...)
		}
	}
}

func dataType(k vector.Kind) string {
	return either(k.AsArray().IsArray(), "ARRAY", typeOf(k).spelling)
}

// appendTypeFacts appends the values of typeColumns.
func appendTypeFacts(row []any, t vector.Type) []any {
	const mostOctets, octetsPerCharacter, secondDigits = 1 << 30, 4, 6
	var length, octets, precision, radix, scale, digits any
	switch k := t.Kind; k {
	case vector.Text, vector.Varchar, vector.Char:
		length, octets = OrNull(t.Precision), either(t.Modified, octetsPerCharacter*t.Precision, mostOctets)
	case vector.Int2, vector.Int4, vector.Int8:
		precision, radix, scale = 8*k.Size(), 2, 0
	case vector.Float4, vector.Float8:
		precision, radix = either(k == vector.Float4, 24, 53), 2
	case vector.Numeric:
		precision, radix, scale = OrNull(t.Precision), 10, either[any](t.Modified, t.Scale, nil)
	case vector.Date:
		digits = 0
	case vector.Time, vector.Timestamp, vector.TimestampTZ, vector.Interval:
		digits = either(t.Modified, t.Precision, secondDigits)
	}
	return append(row, dataType(t.Kind), length, octets, precision, radix, scale, digits)
}

// eachConstraint lists those that add gives rows for.
func eachConstraint(add func(r *Rows, c *constraint, table *catalog.Object)) func(*Scope, *Rows) {
	return func(s *Scope, r *Rows) {
		for _, c := range s.constraints().all {
			add(r, c, c.table)
		}
	}
}

var constraintTypes = map[string]string{"p": "PRIMARY KEY", "u": "UNIQUE", "c": "CHECK", "n": "CHECK"}

func init() {
	define(13531, "information_schema.table_constraints", constraintName+", "+tableName+`, constraint_type varchar, is_deferrable varchar =NO,
		initially_deferred varchar =NO, enforced varchar =YES, nulls_distinct varchar`, eachConstraint(func(r *Rows, c *constraint, o *catalog.Object) {
		r.addAbout(o, o.Schema, c.name, o.Schema, o.Name, constraintTypes[c.kind], either[any](c.kind == "u", "YES", nil))
	}))
	define(13381, "information_schema.check_constraints", constraintName+", check_clause varchar", eachConstraint(func(r *Rows, c *constraint, o *catalog.Object) {
		if c.key == nil {
			r.addAbout(o, o.Schema, c.name, either(c.kind == "c", "("+c.condition+")", c.condition))
		}
	}))
	define(13449, "information_schema.key_column_usage", constraintName+", "+tableName+`, column_name name, ordinal_position int4,
		position_in_unique_constraint int4 =null`, eachConstraint(func(r *Rows, c *constraint, o *catalog.Object) {
		for i := 0; c.key != nil && i < len(c.columns); i++ {
			r.addAbout(o, o.Schema, c.name, o.Schema, o.Name, o.Columns[c.columns[i]].Name, i+1)
		}
	}))
	define(13421, "information_schema.constraint_column_usage", tableName+", column_name name, "+constraintName,
		eachConstraint(func(r *Rows, c *constraint, o *catalog.Object) {
			for _, position := range c.columns {
				r.addAbout(o, o.Schema, o.Name, o.Columns[position].Name, o.Schema, c.name)
			}
		}))
}
