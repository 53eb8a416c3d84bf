package pgcatalog

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr/kernel"
)

// A Scope is the catalog as one statement sees it. A function that ReadsCatalog gets it from Of.
type Scope struct {
	*catalog.Catalog
	User, Database string
}

// Of returns the scope of a call.
func Of(c *kernel.Call) *Scope { return c.Catalog.(*Scope) }
