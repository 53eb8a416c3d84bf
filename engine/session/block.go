package session

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func ends(control *ast.Transaction) bool {
	return control.Action == "COMMIT" || control.Action == "ROLLBACK"
}

// recovers reports whether a statement may run in a transaction that has failed.
func recovers(tree ast.Statement) bool {
	switch tree := tree.(type) {
	case *ast.Transaction:
		return ends(tree)
	case *ast.Savepoint:
		return tree.Action == "ROLLBACK"
	}
	return false
}

// inBlock is also true among several statements that came as one text, and after the first of a pipeline.
func (x *execution) inBlock() bool {
	return x.txn.explicit || x.statement.grouped || x.txn.statements > 1
}

func errOutsideBlock(command string) *sqlerr.Error {
	return sqlerr.New(pgerrcode.NoActiveSQLTransaction, "%s can only be used in transaction blocks", command)
}

func (x *execution) warnOutsideBlock(command string) error {
	if x.inBlock() {
		return nil
	}
	return x.Notice(errOutsideBlock(command))
}

func (x *execution) control(control *ast.Transaction) (tag string, err error) {
	if !ends(control) {
		return control.Action, x.beginBlock(control.Modes)
	}
	if !x.txn.explicit && control.Chain {
		return "", errOutsideBlock(control.Action + " AND CHAIN")
	}
	if !x.txn.explicit {
		if err := x.Notice(sqlerr.New(pgerrcode.NoActiveSQLTransaction, "there is no transaction in progress")); err != nil {
			return "", err
		}
	}
	var modes []ast.Mode
	if control.Chain {
		modes = x.modes()
	}
	x.release()
	if tag = control.Action; tag == "ROLLBACK" || x.txn.failed {
		tag = "ROLLBACK"
		x.rollback()
	} else {
		err = x.commit(x.ctx, x.client)
	}
	if err != nil || !control.Chain {
		return tag, err
	}
	return tag, x.beginBlock(modes)
}

func (x *execution) beginBlock(modes []ast.Mode) error {
	txn := x.transaction()
	if txn.explicit {
		if err := x.Notice(sqlerr.New(pgerrcode.ActiveSQLTransaction, "there is already a transaction in progress")); err != nil {
			return err
		}
	}
	x.runtime.Claims.ReleaseAll(&txn.Owner) // a block may stay open for long
	for _, w := range txn.Writes {
		w.Unclaimed = w.Unclaimed || !txn.explicit
	}
	txn.explicit = true
	return x.setModes("", modes)
}

// modes returns the characteristics of the transaction.
func (s *Session) modes() (modes []ast.Mode) {
	if s.txn.failedModes != nil {
		return s.txn.failedModes
	}
	for _, name := range setting.Modes {
		modes = append(modes, ast.Mode{Setting: name, Value: s.Setting(name)})
	}
	return modes
}

func (x *execution) setTransaction(set *ast.SetTransaction) error {
	if set.Session {
		return x.setModes(setting.DefaultPrefix, set.Modes)
	}
	if err := x.warnOutsideBlock("SET TRANSACTION"); err != nil {
		return err
	}
	return x.setModes("", set.Modes)
}

func (s *Session) setModes(prefix string, modes []ast.Mode) (err error) {
	for i := 0; err == nil && i < len(modes); i++ {
		err = s.assign(prefix+modes[i].Setting, modes[i].Value, false)
	}
	return err
}

// setMode refuses a change that comes too late. A transaction may become read-only at any time.
func (s *Session) setMode(p *setting.Parameter, value string) error {
	value, err := p.Check(value)
	if err != nil {
		return err
	}
	command := map[string]string{
		setting.Isolation:  "SET TRANSACTION ISOLATION LEVEL must be called",
		setting.ReadOnly:   "transaction read-write mode must be set",
		setting.Deferrable: "SET TRANSACTION [NOT] DEFERRABLE must be called",
	}[p.Name]
	switch {
	case value == s.Setting(p.Name), p.Name == setting.ReadOnly && value == "on":
	case s.txn.queried:
		return sqlerr.New(pgerrcode.ActiveSQLTransaction, "%s before any query", command)
	case len(s.txn.savepoints) > 0:
		return sqlerr.New(pgerrcode.ActiveSQLTransaction, "%s before any savepoint", command)
	}
	s.values.Impose(p.Name, value, true)
	return nil
}

// checkWritable refuses a change in a read-only transaction, unless it is to the rows of a temporary table.
func (x *execution) checkWritable(tree ast.Statement) error {
	if x.Setting(setting.ReadOnly) == "off" {
		return nil
	}
	command, target := "this statement", ast.Name{}
	switch tree := tree.(type) {
	case *ast.Insert:
		command, target = "INSERT", tree.Table
	case *ast.Update:
		command, target = "UPDATE", tree.Table
	case *ast.Delete:
		command, target = "DELETE", tree.Table
	case *ast.CopyFrom:
		command, target = "COPY FROM", tree.Table
	case *ast.Truncate:
		command = "TRUNCATE TABLE"
	case *ast.Flush:
		command = "FLUSH STREAM"
	case *ast.CreateRelation:
		command = "CREATE " + string(tree.Kind)
	case *ast.CreateQuery:
		command = "CREATE " + string(tree.Kind)
	case *ast.Alter:
		command = "ALTER " + string(tree.Kind)
	case *ast.Drop:
		command = "DROP " + string(tree.Kind)
	}
	if o := x.binder.Catalog.Named(target.Schema, target.Name); o != nil && o.IsTemporary() {
		return nil
	}
	return sqlerr.New(pgerrcode.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", command)
}
