package bind

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// AddColumn returns a table or stream with one more column, but without its keys.
// computed says that no one value will do for the rows that it has.
func (b *Binder) AddColumn(old *catalog.Object, add ast.AddColumn) (o *catalog.Object, computed bool, err error) {
	defer sqlerr.Recover(&err)
	o, b.Needs = old.Draft(), slices.Clone(old.Needs)
	o.Columns = append(o.Columns, b.columnDefinition(add.Column))
	column := &o.Columns[len(o.Columns)-1]
	b.constrain(o, []ast.ColumnDef{add.Column}, add.Checks)
	if o.Needs = b.Needs; column.Generated != "" || column.Identity != "" {
		return o, true, CheckColumns(o)
	}
	value := must(expr.Fold(b.defaultOf(*column), b.Zone))
	if computed = value.Op != expr.OpConstant; !computed && !value.Value.IsNull(0) {
		column.Missing = value.Value
	}
	return o, computed, CheckColumns(o)
}
