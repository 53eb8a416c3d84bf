package kernel

import "github.com/streamsql/streamsql/vector"

// A Catalog is the objects that one statement sees, with its search path. Many goroutines may ask it at once.
// Its methods take the kind that stands for a class of objects, such as regclass or regtype.
type Catalog interface {
	// NameOf spells an object's name, with its schema if the search path would not find it.
	NameOf(class vector.Kind, oid uint32) (name string, found bool)
	// OIDOf finds an object by its name, written as in SQL. The error is PostgreSQL's.
	OIDOf(class vector.Kind, name string) (uint32, error)
}
