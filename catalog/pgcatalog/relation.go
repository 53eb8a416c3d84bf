// Package pgcatalog presents a catalog as PostgreSQL does: as the relations of pg_catalog and information_schema,
// and through the functions that read them.
//
// A relation is its columns, written as one string, and a function that lists its rows. The rows are built once for
// each version of the catalog. Those that change by themselves, as pg_stat_activity's do, are declared here by the
// engine, which fills them for each statement.
package pgcatalog

import (
	"fmt"
	"strings"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/vector"
)

// A Relation is built in.
type Relation struct {
	*catalog.Object
	// constants has, for each column, the text of the value that all rows have, or nothing if rows give it.
	constants []string
	// given has the positions of the other columns.
	given []int
}

// Declare puts a relation in every catalog. It is for a package's initialization. Columns look like
//
//	oid oid, relname name, relpages int4 =0, relacl _aclitem =null
//
// with types by their names in pg_type, and after = the value of a column that is the same in every row.
// That may be in quotes, or be null, or database for the name of the client's.
func Declare(oid catalog.ID, qualifiedName, columns string) *Relation {
	r := new(Relation)
	var shape []vector.Column
	for column := range strings.SplitSeq(columns, ",") {
		column, constant, _ := strings.Cut(strings.TrimSpace(column), " =")
		name, typeName, _ := strings.Cut(column, " ")
		if constant == "" {
			r.given = append(r.given, len(shape))
		}
		shape, r.constants = append(shape, vector.Column{Name: name, Type: kindNamed(typeName).Type()}), append(r.constants, constant)
	}
	r.Object = catalog.DeclareBuiltIn(oid, qualifiedName, shape)
	return r
}

// standIns are the kinds that hold the values of PostgreSQL's types that we lack.
var standIns = map[string]vector.Kind{"pg_lsn": vector.Text}

func kindNamed(name string) vector.Kind {
	if k, ok := vector.KindNamed(name); ok {
		return k
	}
	if k, ok := standIns[name]; ok {
		return k
	}
	panic(fmt.Sprintf("pgcatalog: a column has the unknown type %q", name))
}
