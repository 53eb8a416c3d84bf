package session

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A Supplier has rows for a table or stream. A Client that is one is asked for those in place of COPY's data.
type Supplier interface {
	// Given returns which of the relation's columns the rows have.
	Given(all []string) ([]string, error)
	NewReader(table string, columns []vector.Column, zone *datetime.Zone) pgcopy.Reader
}

// CopyInto returns the statement COPY table FROM STDIN.
func CopyInto(table ast.Name) *Statement {
	return &Statement{tree: &ast.CopyFrom{Table: table}, text: "COPY " + parser.QuoteIdent(table.Name) + " FROM STDIN"}
}

// copySupplied gives the transaction a supplier's rows for o, which table names.
func (x *execution) copySupplied(table ast.Name, o *catalog.Object, supplier Supplier) (rows int, err error) {
	names, err := supplier.Given(o.ColumnNames())
	if err != nil {
		return 0, err
	}
	columns := make([]ast.Ident, len(names))
	for i, name := range names {
		columns[i].Name = name
	}
	target, err := x.binder.Target(table, columns)
	if err != nil {
		return 0, err
	}
	w, err := x.newWriter(target)
	if err != nil {
		return 0, err
	}
	return w.copy(supplier.NewReader(o.Name, givenColumns(target), x.zone))
}
