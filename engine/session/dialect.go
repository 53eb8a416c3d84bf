package session

import (
	"slices"
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

func (x *execution) sequence(sequence *ast.Sequence) error {
	for _, part := range sequence.Statements {
		if _, err := x.execute(part); err != nil {
			return err
		}
		if err := x.Refresh(); err != nil {
			return err
		}
	}
	return x.noteSkipped(sequence.Skipped)
}

// noteSkipped tells the client of what it wrote that has no effect.
func (x *execution) noteSkipped(names []string) error {
	if len(names) == 0 {
		return nil
	}
	return x.Notice(sqlerr.Notice("skipping %s", strings.Join(names, ", ")))
}

// listedSchema names the schema that new tables go into, or nothing if there is none.
func (x *execution) listedSchema() string {
	if schema := x.binder.Catalog.CurrentSchema(); schema != nil {
		return schema.Name
	}
	return ""
}

func (x *execution) tablesColumns(show *ast.ShowTables) []vector.Column {
	name := "Tables_in_" + x.listedSchema()
	if show.Full {
		return textColumns(name, "Table_type")
	}
	return textColumns(name)
}

func (x *execution) showTables(show *ast.ShowTables) error {
	columns, schema := x.tablesColumns(show), x.listedSchema()
	var rows [][]string
	for _, o := range x.binder.Catalog.Objects() {
		if o.Schema != schema || !x.guard.Rights().Sees(o) || !slices.Contains([]ast.ObjectKind{ast.Table, ast.Stream, ast.View, ast.MaterializedView}, o.Kind) {
			continue
		}
		kind := string(o.Kind)
		if o.Kind == ast.Table {
			kind = "BASE TABLE"
		}
		rows = append(rows, []string{o.Name, kind}[:len(columns)])
	}
	slices.SortFunc(rows, slices.Compare)
	return x.sendText(columns, rows)
}
