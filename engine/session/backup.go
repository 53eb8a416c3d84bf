package session

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

func (x *execution) bindBackup(backup *ast.Backup) (*vector.Vector, error) {
	return x.binder.Constant(backup.To, vector.Text.Type(), "BACKUP")
}

func (x *execution) backup(backup *ast.Backup) error {
	if err := x.guard.RequireSuperuser("take a backup"); err != nil {
		return err
	}
	if x.txn.explicit {
		return sqlerr.New(pgerrcode.ActiveSQLTransaction, "BACKUP cannot run inside a transaction block")
	}
	to, err := x.bindBackup(backup)
	if err != nil {
		return err
	}
	if to.IsNull(0) || len(to.Bytes(0)) == 0 {
		return sqlerr.New(pgerrcode.InvalidParameterValue, "BACKUP needs the name of a directory").At(backup.To.Position())
	}
	path, err := x.runtime.Files.Place(string(to.Bytes(0)))
	if err != nil {
		return err
	}
	if err := x.CommitImplicit(); err != nil {
		return err
	}
	x.release()
	return x.runtime.Store.Backup(x.ctx, path)
}
