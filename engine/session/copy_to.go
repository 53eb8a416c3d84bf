package session

import (
	"fmt"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// copyTo runs a statement as usual, but has its client write the result as COPY's data.
func (x *execution) copyTo(statement *ast.CopyTo) (tag string, err error) {
	source, err := x.copySource(statement)
	if err != nil {
		return "", err
	}
	c := &copyingClient{rowCounter: rowCounter{Client: x.client}, zone: x.zone}
	if c.options, err = pgcopy.ParseWriteOptions(connector.OptionsOf(statement.Options)); err != nil {
		return "", err
	}
	x.client = c
	if _, err = x.execute(source); err == nil && !c.started {
		err = sqlerr.New(pgerrcode.FeatureNotSupported, "COPY query must have a RETURNING clause")
	}
	return fmt.Sprintf("COPY %d", c.rows), err
}

// copySource returns the statement whose rows are copied.
func (x *execution) copySource(statement *ast.CopyTo) (ast.Statement, error) {
	if statement.Source != nil {
		return statement.Source, nil
	}
	o, err := x.binder.Catalog.Relation(statement.Table)
	if err != nil {
		return nil, err
	}
	if o.Kind == ast.View {
		return nil, sqlerr.New(pgerrcode.WrongObjectType, "cannot copy from view %q", o.Name).WithHint("Try the COPY (SELECT ...) TO variant.")
	}
	all := &ast.Select{From: &ast.TableRef{Name: statement.Table}}
	for i, column := range statement.Columns {
		if o.ColumnNamed(column.Name) < 0 {
			return nil, sqlerr.New(pgerrcode.UndefinedColumn, "column %q of relation %q does not exist", column.Name, o.Name)
		}
		if slices.ContainsFunc(statement.Columns[:i], func(other ast.Ident) bool { return other.Name == column.Name }) {
			return nil, sqlerr.New(pgerrcode.DuplicateColumn, "column %q specified more than once", column.Name)
		}
		all.Targets = append(all.Targets, ast.Target{Expr: &ast.ColumnRef{Name: column.Name}})
	}
	for _, column := range o.Columns {
		if len(statement.Columns) == 0 && column.Generated == "" { // so that COPY FROM takes the data back
			all.Targets = append(all.Targets, ast.Target{Expr: &ast.ColumnRef{Name: column.Name}})
		}
	}
	return &ast.Read{Query: &ast.Query{Body: all}}, nil
}

type copyingClient struct {
	rowCounter
	options pgcopy.Options
	zone    *datetime.Zone
	started bool
}

func (c *copyingClient) Columns(columns []vector.Column, continuous bool) error {
	w := pgcopy.NewWriter(c.options, columns, c.zone)
	if err := w.CheckColumns(); err != nil {
		return err
	}
	c.started = true
	return c.CopyOut(w, continuous)
}
