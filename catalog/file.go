package catalog

import (
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
)

// firstFileID is above the IDs of all objects.
const firstFileID ID = 1 << 62

// FileTable returns the table that a path in a query stands for.
func FileTable(f *plan.File) *Object {
	path := f.Options["path"]
	o := &Object{ID: firstFileID + xxh3.HashString(path)%firstFileID, Kind: ast.Table, Name: path, Zone: f.Zone, File: f}
	for _, column := range f.Columns {
		o.Columns = append(o.Columns, Column{Column: column})
	}
	o.Options = []ast.Option{{Name: "connector", Value: "file"}}
	for _, name := range slices.Sorted(maps.Keys(f.Options)) {
		o.Options = append(o.Options, ast.Option{Name: name, Value: f.Options[name]})
	}
	return o
}

// Scanned returns the relation that a scan reads.
func (c *Catalog) Scanned(scan *plan.Scan) *Object {
	if scan.File != nil {
		return FileTable(scan.File)
	}
	return c.ByID(scan.Relation)
}
