package session

import (
	"github.com/streamsql/streamsql/engine/define"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/vector"
)

func (x *execution) describe(tree ast.Statement) (columns []vector.Column, returnsRows bool, err error) {
	switch tree := tree.(type) {
	case *ast.Read:
		q, err := x.binder.Reading(tree)
		if err != nil {
			return nil, false, err
		}
		return q.Shape(), true, nil
	case *ast.Subscribe:
		return x.describeSubscribe(tree)
	case *ast.CopyTo:
		_, _, err = x.describe(tree.Source)
	case *ast.Declare:
		_, _, err = x.describe(tree.Source)
	case *ast.Fetch, *ast.Execute:
		if other := x.referredTo(tree); other != nil {
			return other.Columns, other.ReturnsRows, nil
		}
	case *ast.Insert, *ast.Update, *ast.Delete:
		c, err := x.binder.Change(tree)
		if err != nil || c.Returning == nil {
			return nil, false, err
		}
		return c.Returning.Query.Shape(), true, nil
	case *ast.CreateQuery:
		if tree.Kind == ast.Table { // other definitions are stored as text, and so take no parameters
			_, err = x.binder.Emitting(tree.Query, tree.Emit)
		}
	case *ast.Flush:
		_, _, err = x.bindFlush(tree)
	case *ast.Backup:
		_, err = x.bindBackup(tree)
	case *ast.Show:
		return showColumns(tree), true, nil
	case *ast.ShowTables:
		return x.tablesColumns(tree), true, nil
	case *ast.ShowCreate:
		return x.createColumns(), true, nil
	case *ast.Explain:
		if read, ok := tree.Statement.(*ast.Read); ok {
			_, _, err = x.describe(read)
		}
		return explainColumns, true, err
	}
	return nil, false, err
}

func (x *execution) execute(tree ast.Statement) (tag string, err error) {
	switch tree := tree.(type) {
	case *ast.Read:
		return x.read(tree)
	case *ast.Subscribe:
		return x.subscribe(tree)
	case *ast.CopyTo:
		return x.copyTo(tree)
	case *ast.Declare:
		return "DECLARE CURSOR", x.declare(tree)
	case *ast.Fetch:
		return x.fetch(tree)
	case *ast.Close:
		return x.closeCursor(tree)
	case *ast.Explain:
		return "EXPLAIN", x.explain(tree)
	case *ast.Flush:
		return "FLUSH", x.censorFlush(x.flush(tree))
	case *ast.Backup:
		return "BACKUP", x.backup(tree)
	case *ast.Set:
		return x.set(tree)
	case *ast.Show:
		return "SHOW", x.show(tree)
	case *ast.ShowTables:
		return "SHOW", x.showTables(tree)
	case *ast.ShowCreate:
		return "SHOW", x.showCreate(tree)
	case *ast.CopySetting:
		return "SET", x.assign(tree.To, x.Setting(tree.From), false)
	case *ast.Sequence:
		return tree.Tag, x.sequence(tree)
	case *ast.Transaction:
		return x.control(tree)
	case *ast.SetTransaction:
		return "SET", x.setTransaction(tree)
	case *ast.Savepoint:
		return tree.Action, x.savepoint(tree)
	case *ast.Prepare:
		return "PREPARE", x.prepare(tree)
	case *ast.Execute:
		return x.executePrepared(tree)
	case *ast.Deallocate:
		return x.deallocate(tree)
	case *ast.Discard:
		return "DISCARD " + tree.What, x.discard(tree)
	case *ast.Unlisten: // there is no LISTEN
		return "UNLISTEN", nil
	}
	if err := x.checkWritable(tree); err != nil {
		return "", err
	}
	tree, hints := define.WithoutHints(tree)
	if err := x.noteSkipped(hints); err != nil {
		return "", err
	}
	return x.change(tree)
}
