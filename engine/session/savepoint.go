package session

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/pending"
	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// A savepoint is how far a transaction had come.
type savepoint struct {
	name           string
	work           pending.Mark
	settings       setting.Mark
	portals, locks int // how many there were
}

func (x *execution) savepoint(statement *ast.Savepoint) error {
	txn := x.txn
	if !txn.explicit {
		return errOutsideBlock(map[string]string{
			"SAVEPOINT": "SAVEPOINT", "RELEASE": "RELEASE SAVEPOINT", "ROLLBACK": "ROLLBACK TO SAVEPOINT",
		}[statement.Action])
	}
	if statement.Action == "SAVEPOINT" {
		if err := savepointQuota.admit(len(txn.savepoints)); err != nil {
			return err
		}
		txn.savepoints = append(txn.savepoints, x.save(statement.Name))
		return nil
	}
	for i, point := range slices.Backward(txn.savepoints) {
		if point.name != statement.Name {
			continue
		}
		if statement.Action == "RELEASE" {
			txn.savepoints = slices.Delete(txn.savepoints, i, len(txn.savepoints))
			return nil
		}
		txn.savepoints, txn.failed = slices.Delete(txn.savepoints, i+1, len(txn.savepoints)), false
		x.closePortals(func(p *Portal) bool { return p.serial > point.portals })
		x.rewind(point)
		return nil
	}
	return sqlerr.New(pgerrcode.InvalidSavepointSpecification, "savepoint %q does not exist", statement.Name)
}

func (s *Session) save(name string) *savepoint {
	return &savepoint{name: name, work: s.txn.Mark(), settings: s.values.Mark(), portals: s.portals.opened, locks: s.transactionLocks}
}

func (s *Session) rewind(point *savepoint) {
	s.txn.Rewind(point.work)
	s.values.Rewind(point.settings)
	s.unlockTransaction(point.locks)
}
