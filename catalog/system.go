package catalog

import (
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/vector"
)

// Views is streamsql.views, whose rows the engine supplies.
var Views = &Object{
	ID: 1, Kind: ast.Table, Schema: SystemSchema, Name: "views",
	Columns: []Column{
		systemColumn("name", vector.Text),
		systemColumn("kind", vector.Text),
		systemColumn("watermark", vector.Timestamp),
		systemColumn("late_rows", vector.Int8),
		systemColumn("state_rows", vector.Int8),
		systemColumn("error", vector.Text),
	},
}

// BuiltIn returns the catalog of a new data directory.
func BuiltIn() *Catalog {
	c, _ := new(Catalog).Apply(Change{New: Views}) // nothing can conflict with an empty catalog
	return c
}

// IsBuiltIn reports whether the object is part of the engine.
func (o *Object) IsBuiltIn() bool { return o.ID < FirstUserID }

func systemColumn(name string, kind vector.Kind) Column {
	return Column{Column: vector.Column{Name: name, Type: kind.Type()}}
}
