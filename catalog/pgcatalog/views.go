package pgcatalog

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
)

// The relations here are views in PostgreSQL.
func init() {
	define(12033, "pg_catalog.pg_tables", `schemaname name, tablename name, tableowner name, tablespace name =null, hasindexes bool,
		hasrules bool, hastriggers bool =f, rowsecurity bool =f`, eachOfKind("r", func(s *Scope, r *Rows, o *catalog.Object) {
		r.Add(o.Schema, o.Name, s.ownerName(o), len(s.Indexes(o.ID)) > 0, ruleName(o) != "")
	}))
	define(12028, "pg_catalog.pg_views", "schemaname name, viewname name, viewowner name, definition text",
		eachOfKind("v", func(s *Scope, r *Rows, o *catalog.Object) {
			r.Add(o.Schema, o.Name, s.ownerName(o), OrNull(s.viewDefinition(o)))
		}))
	define(12038, "pg_catalog.pg_matviews", `schemaname name, matviewname name, matviewowner name, tablespace name =null, hasindexes bool,
		ispopulated bool =t, definition text`, eachOfKind("m", func(s *Scope, r *Rows, o *catalog.Object) {
		r.Add(o.Schema, o.Name, s.ownerName(o), len(s.Indexes(o.ID)) > 0, s.viewDefinition(o))
	}))
	define(12043, "pg_catalog.pg_indexes", "schemaname name, tablename name, indexname name, tablespace name =null, indexdef text",
		eachOfKind("i", func(s *Scope, r *Rows, o *catalog.Object) {
			r.Add(o.Schema, s.ByID(o.Owner).Name, o.Name, s.indexDefinition(o, false))
		}))
	define(12023, "pg_catalog.pg_rules", "schemaname name, tablename name, rulename name, definition text",
		eachOfKind("r", func(s *Scope, r *Rows, o *catalog.Object) {
			if o.Watermark != nil {
				r.Add(o.Schema, o.Name, ruleName(o), s.ruleDefinition(o))
			}
		}))
	define(12146, "pg_catalog.pg_stat_all_tables", tableStatistics, listTableStatistics).changing = true
	define(12165, "pg_catalog.pg_stat_user_tables", tableStatistics, listTableStatistics).changing = true
}

// eachOfKind lists the objects that have some relkind.
func eachOfKind(kind string, add func(*Scope, *Rows, *catalog.Object)) func(*Scope, *Rows) {
	return func(s *Scope, r *Rows) {
		for _, o := range s.classes() {
			if relkind(o) == kind {
				add(s, r, o)
			}
		}
	}
}

func (s *Scope) indexDefinition(index *catalog.Object, pretty bool) string {
	w, table := s.writer(), s.ByID(index.Owner)
	return w.Index(index, either(pretty, w.Name(table), w.Qualified(table)))
}

// tableStatistics has NULL for what is not counted.
const tableStatistics = `relid oid, schemaname name, relname name, seq_scan int8 =null, last_seq_scan timestamptz =null,
	seq_tup_read int8 =null, idx_scan int8 =null, last_idx_scan timestamptz =null, idx_tup_fetch int8 =null, n_tup_ins int8 =null,
	n_tup_upd int8 =null, n_tup_del int8 =null, n_tup_hot_upd int8 =null, n_tup_newpage_upd int8 =null, n_live_tup int8,
	n_dead_tup int8 =null, n_mod_since_analyze int8 =null, n_ins_since_vacuum int8 =null, last_vacuum timestamptz =null,
	last_autovacuum timestamptz =null, last_analyze timestamptz =null, last_autoanalyze timestamptz =null, vacuum_count int8 =0,
	autovacuum_count int8 =0, analyze_count int8 =0, autoanalyze_count int8 =0, total_vacuum_time float8 =0,
	total_autovacuum_time float8 =0, total_analyze_time float8 =0, total_autoanalyze_time float8 =0`

func listTableStatistics(s *Scope, r *Rows) {
	for _, o := range s.objects(ast.Table, ast.Stream, ast.MaterializedView) {
		if !o.IsBuiltIn() {
			rows, _ := s.Storage.Measure(o)
			r.Add(o.OID(), o.Schema, o.Name, rows)
		}
	}
}
