package session

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/claim"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// A transaction keeps its changes to itself until it commits. Each of its statements reads what had been
// committed when that statement began or, under REPEATABLE READ, when its first query did.
type transaction struct {
	began            time.Time
	explicit, failed bool
	queried          bool
	statements       int            // how many it has run
	snapshot         *runtime.State // pinned, if every statement reads it
	owner            claim.Owner
	drew             bool // it has drawn serial numbers, which no commit has made durable

	changes []catalog.Change
	// catalog is base with the changes.
	base, catalog *catalog.Catalog
	writes        []*pendingWrite
	examined      []runtime.Examined
	receipt       *storage.Receipt
	// standIns are committed and running, for the views and sinks that it replaces.
	standIns []*catalog.Object

	savepoints  []*savepoint
	failedModes []ast.Mode // those that it had when an error undid its settings
}

// ErrAborted is the error of whatever follows an error in a transaction block.
var ErrAborted = sqlerr.New(pgerrcode.InFailedSQLTransaction, "current transaction is aborted, commands ignored until end of transaction block")

func (s *Session) transaction() *transaction {
	if s.txn == nil {
		s.txn = &transaction{began: s.runtime.Clock.Now()}
		if s.transactionTimer == nil {
			s.transactionTimer = s.terminateAfter(s.timeouts.transaction, errTransactionTimeout)
		}
	}
	return s.txn
}

// Status says whether the session is in a transaction block.
func (s *Session) Status() Status {
	switch {
	case s.txn == nil || !s.txn.explicit:
		return Idle
	case s.txn.failed:
		return Failed
	}
	return InBlock
}

// Abort fails the transaction, as far back as its last savepoint. Parse, Describe, Execute and Sync do it
// themselves when they return an error.
func (s *Session) Abort() {
	switch txn := s.txn; {
	case s.Status() == Idle:
		s.rollback()
	case txn.failed:
	case len(txn.savepoints) > 0:
		txn.failed = true
		s.rewind(txn.savepoints[len(txn.savepoints)-1])
	default:
		s.txn = &transaction{began: txn.began, explicit: true, failed: true, failedModes: s.modes()}
		s.dispose(txn)
		s.values.EndTransaction(false)
		s.unlockTransaction(0)
	}
}

func (s *Session) abortOn(err *error) {
	if *err != nil {
		s.Abort()
	}
}

func (s *Session) rollback() {
	if s.txn != nil {
		s.dispose(s.txn)
	}
	s.txn = nil
	s.endTransaction(false)
}

// dispose frees what a transaction holds, whether or not it has committed.
func (s *Session) dispose(txn *transaction) {
	s.runtime.Claims.ReleaseAll(&txn.owner)
	if txn.snapshot != nil {
		s.runtime.Unpin(txn.snapshot)
	}
	if err := s.runtime.DropStandIns(txn.standIns); err != nil {
		slog.Error("cannot drop views that have replaced nothing", "cause", err)
	}
	if txn.drew {
		if err := s.runtime.Commit(new(runtime.Commit)); err != nil {
			slog.Error("cannot record serial numbers that no row has kept", "cause", err)
		}
	}
}

// publish commits a transaction's changes, and disposes of it.
func (s *Session) publish(ctx context.Context, txn *transaction) error {
	defer s.dispose(txn)
	if txn.isEmpty() {
		return nil
	}
	txn.writes = slices.DeleteFunc(txn.writes, func(w *pendingWrite) bool { return txn.catalog.ByID(w.Object.ID) == nil })
	if err := s.claimWrites(ctx, txn); err != nil {
		return err
	}
	txn.adoptStandIns()
	c := &runtime.Commit{Changes: txn.changes, Examined: txn.examined, Receipt: txn.receipt}
	for _, w := range txn.writes {
		c.Writes = append(c.Writes, &w.Write)
	}
	err := s.runtime.Switch(ctx, c, txn.standIns, txn.catalog)
	txn.drew = txn.drew && err != nil
	return err
}

func (s *Session) endTransaction(committed bool) {
	s.closePortals(func(p *Portal) bool {
		p.committed = p.committed || p.hold && committed
		return !p.committed
	})
	s.values.EndTransaction(committed)
	s.unlockTransaction(0)
	stop(&s.transactionTimer)
}

// Sync commits what has been executed outside a transaction block.
func (s *Session) Sync(ctx context.Context, client Client) (err error) {
	if s.txn == nil || s.txn.explicit {
		return nil
	}
	defer s.abortOn(&err)
	defer sqlerr.Recover(&err)
	return within(ctx, s.timeouts.statement, errTimeout, func(ctx context.Context) error { return s.commit(ctx, client) })
}

func (t *transaction) catalogOver(committed *catalog.Catalog) (*catalog.Catalog, error) {
	if t.base != committed {
		own, err := committed.Apply(t.changes...)
		if err != nil {
			return nil, err
		}
		t.base, t.catalog = committed, own
	}
	return t.catalog, nil
}

// alter adds changes of definitions to the transaction.
func (x *execution) alter(changes ...catalog.Change) error {
	next, err := x.txn.catalog.Apply(changes...)
	if err == nil {
		err = checkLasting(next, changes)
	}
	if err == nil {
		x.txn.changes, x.txn.catalog = append(x.txn.changes, changes...), next
		x.binder.Catalog = next.Searching(x.usable(x.path))
	}
	return err
}

func (t *transaction) isEmpty() bool { return len(t.changes)+len(t.writes) == 0 && t.receipt == nil }

func (s *Session) commit(ctx context.Context, client Client) error {
	if err := s.tidyTemporary(ctx, client); err != nil {
		s.rollback()
		return err
	}
	txn := s.txn
	s.txn = nil
	err := s.publish(ctx, txn)
	if s.endTransaction(err == nil); err != nil {
		return err
	}
	return s.followUp(ctx, client, txn)
}

// followUp tells the client what has come of a commit, and waits for the views that it made.
func (s *Session) followUp(ctx context.Context, client Client, txn *transaction) error {
	for _, w := range txn.writes {
		if err := s.reportTimes(client, w); err != nil {
			return err
		}
	}
	return s.awaitCreated(ctx, client, txn)
}

// commitImplicit commits what earlier statements of an implicit transaction have done, for one that must see its
// effects in views. Settings and portals go on as if that were one transaction.
func (x *execution) commitImplicit() error {
	if x.txn.explicit || x.txn.isEmpty() {
		return nil
	}
	txn := x.txn
	x.txn = nil
	if err := x.publish(x.ctx, txn); err != nil {
		return err
	}
	if err := x.followUp(x.ctx, x.client, txn); err != nil {
		return err
	}
	return x.refresh()
}
