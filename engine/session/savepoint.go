package session

import (
	"log/slog"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// A savepoint is how far a transaction had come.
type savepoint struct {
	name                                        string
	changes, examined, standIns, portals, locks int // how many there were
	base, catalog                               *catalog.Catalog
	writes                                      []savedWrite
	settings                                    setting.Mark
}

// A savedWrite has the log's segments too, because appending merges them.
type savedWrite struct {
	pendingWrite
	segments []*storage.Segment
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
	txn := s.txn
	point := &savepoint{
		name: name, changes: len(txn.changes), examined: len(txn.examined), standIns: len(txn.standIns), portals: s.portals.opened,
		base: txn.base, catalog: txn.catalog, settings: s.values.Mark(), locks: s.transactionLocks,
	}
	for _, w := range txn.writes {
		point.writes = append(point.writes, savedWrite{*w, w.Own.Log.Segments()})
	}
	return point
}

// rewind undoes what the transaction has done since a savepoint. As in PostgreSQL, serial numbers stay drawn.
func (s *Session) rewind(point *savepoint) {
	txn := s.txn
	if err := s.runtime.DropStandIns(txn.standIns[point.standIns:]); err != nil {
		slog.Error("cannot drop views that have replaced nothing", "cause", err)
	}
	txn.changes, txn.examined, txn.standIns = txn.changes[:point.changes], txn.examined[:point.examined], txn.standIns[:point.standIns]
	txn.base, txn.catalog, txn.writes = point.base, point.catalog, txn.writes[:len(point.writes)]
	for i, saved := range point.writes {
		*txn.writes[i] = saved.pendingWrite
		saved.Own.Rewind(saved.segments)
	}
	s.values.Rewind(point.settings)
	s.unlockTransaction(point.locks)
}
