package bind

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

const countWindowColumn = "window_id"

func (b *block) countWindow(item *ast.Window, partition []logical.Column) source {
	if len(item.Args) < 1 || len(item.Args) > 2 {
		panic(errorAt(item.Pos, pgerrcode.UndefinedFunction, "wrong number of arguments for COUNT_WINDOW").
			WithHint("After the relation it takes a size and, if it slides, a slide."))
	}
	op := &logical.CountWindow{Partition: partition, ID: b.NewColumn(countWindowColumn, vector.Int8.Type()), Pos: item.Pos}
	op.Size, op.Slide = b.windowRows(item.Args[0], "size"), b.windowRows(item.Args[len(item.Args)-1], "slide")
	requireFewWindows(op.Size/op.Slide, item.Pos)
	if len(b.order) > 0 { // a sorted subquery's rows arrive in its order
		b.node = logical.New(&logical.TopN{Order: b.order, Count: plan.None}, b.node)
	}
	return b.windowed(op, []string{countWindowColumn}, []logical.Column{op.ID})
}

func (b *Binder) windowRows(e ast.Expr, param string) int64 {
	rows := b.constant(e, vector.Int8.Type(), "a window's "+param, environment{})
	if rows == nil {
		return 1 // any will do to describe the statement
	}
	if rows.Words[0] <= 0 {
		panic(errorAt(e.Position(), pgerrcode.InvalidParameterValue, "a window's %s must be greater than zero", param))
	}
	return rows.Words[0]
}

// windowed applies a window function to the block's rows. The columns that it adds hide any of their names.
func (b *block) windowed(op logical.Op, names []string, columns []logical.Column) source {
	s := source{node: logical.New(op, b.node), tables: b.tables}
	s.fields = slices.DeleteFunc(b.fields, func(f field) bool { return slices.Contains(names, f.name) })
	for i := range s.fields {
		s.fields[i].key = nil
	}
	for i, name := range names {
		s.fields = append(s.fields, field{table: strings.Join(s.tables, ""), name: name, column: columns[i]})
	}
	return s
}
