package bind

import (
	"path/filepath"
	"strings"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
)

// file binds a path in FROM. With no alias, it is called by its last part, up to the first dot.
func (b *Binder) file(name ast.Name) source {
	s := b.scan(catalog.FileTable(b.inferred(name)))
	table, _, _ := strings.Cut(filepath.Base(name.Name), ".")
	s.tables = []string{table}
	for i, column := range b.inferred(name).Columns {
		s.fields[i].table, s.fields[i].name = table, column.Name
	}
	return s
}

// inferred looks at a path once. Stored SQL keeps the columns that it had when it was written.
func (b *Binder) inferred(name ast.Name) *plan.File {
	written := name.Schema + "." + name.Name
	names, stored := b.recalled()
	if !stored {
		names = b.gathered()
	}
	if names[written].File == nil {
		b.requireOneExecution()
		names[written] = catalog.Binding{File: mustAt(name.Pos, func() (*plan.File, error) { return b.Infer(name.Name) })}
	}
	return names[written].File
}
