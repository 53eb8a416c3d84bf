package expr

import "slices"

// Columns returns the input columns that the expression reads, in ascending order.
func (e *Expr) Columns() (columns []int) {
	e.Walk(func(e *Expr) {
		if e.Op == OpColumn {
			columns = append(columns, e.Index)
		}
	})
	slices.Sort(columns)
	return slices.Compact(columns)
}
