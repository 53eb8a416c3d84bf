package define

import (
	"fmt"

	"github.com/streamsql/streamsql/engine/write"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
)

// createTableAs stages the rows before it makes the table, as reading a view commits what came earlier.
func (e *Editor) createTableAs(create *ast.CreateQuery) (tag string, err error) {
	const noRowsTag = "CREATE TABLE AS"
	schema, err := e.claim(create.Name, create.IfNotExists)
	if schema == "" {
		return noRowsTag, err
	}
	d, err := e.bindDefinition(create)
	if err != nil {
		return "", err
	}
	o, q := d.Object, d.query
	target := bind.Target{Object: o}
	for position := range o.Columns {
		target.Given = append(target.Given, position)
	}
	w, err := write.NewWriter(e.Statement, target)
	if err == nil && !create.NoData {
		err = e.Produce(q, w.Write)
	}
	if o.Schema, e.Binder.Inlined = schema, nil; err == nil {
		err = e.Create(o)
	}
	if err == nil {
		err = e.atCommit(o, create.OnCommit)
	}
	if err != nil || create.NoData {
		return noRowsTag, err
	}
	rows, err := w.Finish()
	return fmt.Sprintf("SELECT %d", rows), err
}
