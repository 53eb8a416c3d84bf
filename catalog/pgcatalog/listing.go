package pgcatalog

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/vector"
)

// A listing is a relation whose rows follow from the catalog.
type listing struct {
	*Relation
	list func(*Scope, *Rows)
	// changing says that they also follow from the user or from what is stored, and so cannot be kept.
	changing bool
}

var listings = map[catalog.ID]*listing{}

// define declares a relation. Unless that is marked as changing, list gets a scope with only the catalog in it.
// It is nil for a relation that has no rows.
func define(oid catalog.ID, qualifiedName, columns string, list func(*Scope, *Rows)) *listing {
	listings[oid] = &listing{Relation: Declare(oid, qualifiedName, columns), list: list}
	return listings[oid]
}

// Scan returns some columns of a relation that this package defines. They may not be changed.
func (s *Scope) Scan(o *catalog.Object, columns []int) []*vector.Batch {
	l := listings[o.ID]
	if l.changing {
		return l.rows(s).Read(s, columns)
	}
	return l.kept(s).Read(s, columns)
}

// Estimate guesses how many rows a built-in relation has.
func (s *Scope) Estimate(o *catalog.Object) int {
	const few = 100
	if l := listings[o.ID]; l != nil && !l.changing {
		return l.kept(s).count
	}
	return few
}

func (l *listing) kept(s *Scope) *Rows {
	return catalog.Derived(s.Catalog, l, func() *Rows { return l.rows(&Scope{Catalog: s.Searching(nil)}) })
}

func (l *listing) rows(s *Scope) *Rows {
	rows := l.NewRows()
	if l.list != nil {
		l.list(s, rows)
	}
	return rows
}

// fixed lists rows that never change.
func fixed(rows ...[]any) func(*Scope, *Rows) {
	return func(_ *Scope, r *Rows) {
		for _, row := range rows {
			r.Add(row...)
		}
	}
}
