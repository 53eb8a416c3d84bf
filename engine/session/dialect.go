package session

import (
	"slices"
	"strings"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

const conformingSetting = "standard_conforming_strings"

func dialectIn(values map[string]string) lexer.Dialect {
	return lexer.Dialect(values[parser.DialectSetting])
}

// conformingStrings is off where a backslash escapes. By it psql finds where a string ends, and drivers quote safely.
func conformingStrings(dialect lexer.Dialect) string {
	if dialect == lexer.MySQL {
		return "off"
	}
	return "on"
}

func (x *execution) sequence(sequence *ast.Sequence) error {
	for _, part := range sequence.Statements {
		if _, err := x.execute(part); err != nil {
			return err
		}
		if err := x.refresh(); err != nil {
			return err
		}
	}
	if len(sequence.Skipped) == 0 {
		return nil
	}
	return x.notice(sqlerr.Notice("skipping %s", strings.Join(sequence.Skipped, ", ")))
}

func tablesColumns(show *ast.ShowTables) []vector.Column {
	if show.Full {
		return textColumns("Tables_in_public", "Table_type")
	}
	return textColumns("Tables_in_public")
}

func (x *execution) showTables(show *ast.ShowTables) error {
	columns := tablesColumns(show)
	var rows [][]string
	for _, o := range x.binder.Catalog.Objects() {
		if o.Schema != catalog.PublicSchema || !slices.Contains([]ast.ObjectKind{ast.Table, ast.Stream, ast.View, ast.MaterializedView}, o.Kind) {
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
