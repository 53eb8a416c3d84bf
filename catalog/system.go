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

var systemSchema = &Object{ID: 2, Kind: ast.Schema, Name: SystemSchema}

// BuiltIn returns the catalog of a new data directory. Its PublicSchema is an ordinary one, which may be dropped.
func BuiltIn() *Catalog {
	c, _ := Restore([]*Object{{ID: FirstUserID, Kind: ast.Schema, Name: PublicSchema}}) // nothing can conflict with it
	return c
}

// Restore returns the catalog that has some objects besides the built-in ones.
func Restore(objects []*Object) (*Catalog, error) {
	changes := []Change{{New: systemSchema}, {New: Views}}
	for _, o := range objects {
		changes = append(changes, Change{New: o})
	}
	return new(Catalog).Apply(changes...)
}

// IsBuiltIn reports whether the object is part of the engine.
func (o *Object) IsBuiltIn() bool { return o.ID < FirstUserID }

func systemColumn(name string, kind vector.Kind) Column {
	return Column{Column: vector.Column{Name: name, Type: kind.Type()}}
}
