package session

import (
	"io"
	"strings"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/engine/write"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

func (x *execution) copyFrom(statement *ast.CopyFrom) (rows int, err error) {
	target, err := x.binder.Target(statement.Table, statement.Columns)
	if err != nil {
		return 0, err
	}
	if supplier, ok := x.client.(Supplier); ok {
		return x.copySupplied(statement.Table, target.Object, supplier)
	}
	options, err := pgcopy.ParseOptions(connector.OptionsOf(statement.Options))
	if err != nil {
		return 0, err
	}
	w, err := write.NewWriter(x, target)
	if err != nil {
		return 0, err
	}
	columns := givenColumns(target)
	if err := options.Aim(columns, x.Notice); err != nil {
		return 0, err
	}
	var data io.Reader
	if statement.Inline != nil {
		data = strings.NewReader(*statement.Inline)
	} else if data, err = x.client.CopyIn(len(columns), options.Binary); err != nil {
		return 0, err
	}
	return w.Copy(pgcopy.NewReader(data, options, target.Object.Name, columns, x.zone))
}

func givenColumns(target bind.Target) (columns []vector.Column) {
	for _, column := range target.Columns() {
		columns = append(columns, column.Column)
	}
	return columns
}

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
	w, err := write.NewWriter(x, target)
	if err != nil {
		return 0, err
	}
	return w.Copy(supplier.NewReader(o.Name, givenColumns(target), x.zone))
}
