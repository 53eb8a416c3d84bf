package bind

import (
	"cmp"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Conflict is a bound ON CONFLICT.
type Conflict struct {
	// Arbiters are the unique keys that it is about. DO UPDATE has one.
	Arbiters [][]int
	// Update is nil for DO NOTHING. It reads an existing row, the excluded one and a bigint, and gives the
	// existing row, the given columns of Target and that bigint.
	Update *Sequel
	Target Target
}

func (b *Binder) conflict(insert *ast.Insert, inserted Target) *Conflict {
	clause, o := insert.OnConflict, inserted.Object
	if len(clause.Set) > 0 {
		b.use(o, catalog.Update|catalog.Select)
	} else if clause.Columns != nil || clause.Constraint != "" {
		b.use(o, catalog.Select)
	}
	c := &Conflict{Arbiters: b.arbiters(clause, o), Target: Target{Object: o}}
	if clause.Columns == nil && clause.Constraint == "" && len(clause.Set) > 0 {
		// ON DUPLICATE KEY UPDATE names no key. It is about the first that a fresh number does not keep unique.
		c.Arbiters = slices.DeleteFunc(c.Arbiters, func(key []int) bool {
			return slices.ContainsFunc(inserted.Numbered(), func(column int) bool { return slices.Contains(key, column) })
		})
	}
	if len(clause.Set) == 0 || len(c.Arbiters) == 0 {
		return c
	}
	table := cmp.Or(insert.Alias, insert.Table.Name)
	existing, _ := b.rowOf(o, table)
	excluded, _ := b.rowOf(o, "excluded")
	place := b.NewColumn("place", vector.Int8.Type())
	excluded.fields = append(excluded.fields, field{column: place, hidden: true})

	rows, update := b.sequel(insert.Write, beside(existing, excluded))
	rows.filter(rows.where(clause.Where))
	old := rows.star(&ast.Star{Table: table})
	r, _ := rows.project(slices.Concat(old, rows.assignments(&c.Target, clause.Set, old), []output{{value: b.Read(place)}}), nil, true)
	update.Query = b.finish(r)
	c.Update, c.Arbiters = update, c.Arbiters[:1]
	return c
}

func (b *Binder) arbiters(clause *ast.OnConflict, o *catalog.Object) (keys [][]int) {
	var wanted []int
	for _, name := range clause.Columns {
		if wanted = append(wanted, o.ColumnNamed(name.Name)); o.ColumnNamed(name.Name) < 0 {
			panic(errorAt(name.Pos, pgerrcode.UndefinedColumn, "column %q does not exist", name.Name).Suggest(name.Name, o.ColumnNames()))
		}
	}
	asSet := func(columns []int) []int { return slices.Compact(slices.Sorted(slices.Values(columns))) }
	for _, index := range b.Catalog.Indexes(o.ID) {
		named := clause.Constraint == "" || index.Index.Constraint && index.Name == clause.Constraint
		if index.Index.Unique && named && (wanted == nil || slices.Equal(asSet(wanted), asSet(index.Index.Columns))) {
			keys = append(keys, index.Index.Columns)
		}
	}
	switch {
	case keys != nil:
	case wanted != nil:
		panic(sqlerr.New(pgerrcode.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification"))
	case slices.ContainsFunc(o.Checks, func(check catalog.Check) bool { return check.Name == clause.Constraint }):
		panic(sqlerr.New(pgerrcode.WrongObjectType, "constraint in ON CONFLICT clause has no associated index"))
	case clause.Constraint != "":
		panic(sqlerr.New(pgerrcode.UndefinedObject, "constraint %q for table %q does not exist", clause.Constraint, o.Name))
	}
	return keys
}
