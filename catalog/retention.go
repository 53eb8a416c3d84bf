package catalog

import "github.com/streamsql/streamsql/parser/ast"

// An Aging is the result of AgingColumn for rows that can change, and so have no Role.
type Aging struct {
	Column int
	ToEnd  int64
}

// AgingColumn returns the column by which a relation's rows grow old, or -1 if none is tied to a watermark.
// A row is in the past once the watermark has reached its value plus toEnd.
func (o *Object) AgingColumn() (column int, toEnd int64) {
	if o.Aging != nil {
		return o.Aging.Column, o.Aging.ToEnd
	}
	column = -1
	for i, c := range o.Columns {
		switch {
		case c.Role.Window && !c.Role.Shared:
			return i, c.Role.ToEnd
		case c.Role.Event && column < 0:
			column = i
		}
	}
	return column, 1
}

// IsEndless reports whether a relation can gain rows without bound. A table cannot, nor a file that is not followed.
func (o *Object) IsEndless() bool { return o.Endless || o.Kind == ast.Stream && !o.IsExternal() }
