package session

import (
	"errors"
	"io"
	"strings"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// produce passes on the rows of a query. Those of a plain VALUES list need no dataflow.
func (x *execution) produce(q *logical.Query, output func(*vector.Batch) error) error {
	if rows := q.Constants(); rows != nil {
		return output(rows)
	}
	graph, err := x.graphOf(q)
	if err != nil {
		return err
	}
	return x.snapshot(graph, output)
}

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
	w, err := x.newWriter(target)
	if err != nil {
		return 0, err
	}
	columns := givenColumns(target)
	if err := options.Aim(columns, x.notice); err != nil {
		return 0, err
	}
	var data io.Reader
	if statement.Inline != nil {
		data = strings.NewReader(*statement.Inline)
	} else if data, err = x.client.CopyIn(len(columns), options.Binary); err != nil {
		return 0, err
	}
	return w.copy(pgcopy.NewReader(data, options, target.Object.Name, columns, x.zone))
}

func givenColumns(target bind.Target) (columns []vector.Column) {
	for _, column := range target.Columns() {
		columns = append(columns, column.Column)
	}
	return columns
}

// copy writes all that r has, and finishes.
func (w *writer) copy(r pgcopy.Reader) (rows int, err error) {
	w.locate = r.Locate
	for {
		b, err := r.Next()
		if errors.Is(err, io.EOF) {
			return w.finish()
		}
		if err == nil && b.Len > 0 {
			err = errors.Join(w.ctx.Err(), w.write(b))
		}
		if err != nil {
			return 0, err
		}
	}
}
