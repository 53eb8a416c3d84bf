// Package define carries out CREATE, ALTER, COMMENT, TRUNCATE and DROP.
//
// An Editor checks a statement against the catalog, the session's rights and the rows that are there, and adds
// its changes to the transaction's pending work. Only stand-ins are committed early: the replacements of running
// views and sinks, which catch up while the old ones serve. Package access does roles and grants.
package define

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/engine/write"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/sqlerr"
)

// A Statement is the one that defines.
type Statement interface {
	write.Statement
	Setting(name string) string
	SearchPath() []string
	Notice(notice *sqlerr.Error) error
	// CommitImplicit commits what came earlier, outside a transaction block, so that views can read it.
	CommitImplicit() error
	// AwaitStandIns returns when they have caught up.
	AwaitStandIns(standIns []*catalog.Object) error
}

// An Editor changes definitions for one statement.
type Editor struct {
	Statement
	*permit.Guard
	Runtime   *runtime.Runtime
	Binder    *bind.Binder
	Temporary *Temporary
}

// Run carries out a statement, and returns its command tag.
func (e *Editor) Run(tree ast.Statement) (tag string, err error) {
	switch tree := tree.(type) {
	case *ast.Truncate:
		return "TRUNCATE TABLE", e.truncateIfPermitted(tree)
	case *ast.CreateRelation:
		return "CREATE " + string(tree.Kind), e.createRelation(tree)
	case *ast.CreateSchema:
		return "CREATE SCHEMA", e.createSchema(tree)
	case *ast.CreateFunction:
		return "CREATE FUNCTION", e.createFunction(tree)
	case *ast.CreateQuery:
		if tree.Kind == ast.Table {
			return e.createTableAs(tree)
		}
		return "CREATE " + string(tree.Kind), e.createQuery(tree)
	case *ast.CreateIndex:
		return "CREATE INDEX", e.createIndex(tree)
	case *ast.Alter:
		return "ALTER " + string(tree.Kind), e.alterObject(tree)
	case *ast.Comment:
		return "COMMENT", e.comment(tree)
	case *ast.Drop:
		return "DROP " + string(tree.Kind), e.drop(tree)
	}
	return "", sqlerr.Unsupported("this statement")
}

// Apply adds changes of definitions to the transaction.
func (e *Editor) Apply(changes ...catalog.Change) error {
	work := e.Work()
	next, err := work.Catalog.Apply(changes...)
	if err == nil {
		err = checkLasting(next, changes)
	}
	if err == nil {
		work.Changes, work.Catalog = append(work.Changes, changes...), next
		e.Binder.Catalog = next.Searching(e.Permits().Usable(e.SearchPath()))
	}
	return err
}

// onlyNaming has the binder ask for no more than the use of schemas, until restore. It is for SQL that is stored
// to be run later, and for SQL of the engine's own.
func (e *Editor) onlyNaming() (restore func()) {
	binder, check := e.Binder, e.Binder.Permit
	binder.Permit = func(o *catalog.Object, _ catalog.Privileges) error { return check(o, 0) }
	return func() { binder.Permit = check }
}

func (e *Editor) layers(o *catalog.Object) []relation.Layer { return e.Work().Layers(e.State(), o) }
