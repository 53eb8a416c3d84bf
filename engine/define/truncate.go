package define

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/write"
	"github.com/streamsql/streamsql/parser/ast"
)

func (e *Editor) truncateIfPermitted(truncate *ast.Truncate) error {
	for _, name := range truncate.Tables {
		o, err := e.Binder.Catalog.Relation(name)
		if err == nil {
			err = e.Permit(o, catalog.Truncate)
		}
		if err == nil && truncate.RestartIdentity {
			err = e.RequireOwner(o)
		}
		if err != nil {
			return err
		}
	}
	return e.truncate(truncate)
}

// truncate retracts every row, as views need it to.
func (e *Editor) truncate(truncate *ast.Truncate) error {
	defer e.onlyNaming()()
	for _, name := range truncate.Tables {
		if _, err := write.Change(e.Statement, &ast.Delete{Write: ast.Write{Table: name}}); err != nil {
			return err
		}
		if !truncate.RestartIdentity {
			continue
		}
		o, err := e.Binder.Catalog.Relation(name)
		if err != nil {
			return err
		}
		restarted := o.Draft()
		restarted.Numbering = e.Runtime.NewID()
		if err := e.Apply(catalog.Change{Old: o, New: restarted}); err != nil {
			return err
		}
	}
	return nil
}
