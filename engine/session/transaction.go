package session

import (
	"context"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/claim"
	"github.com/streamsql/streamsql/engine/pending"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// A transaction keeps its changes to itself until it commits. Each of its statements reads what had been
// committed when that statement began or, under REPEATABLE READ, when its first query did.
type transaction struct {
	pending.Work
	began            time.Time
	explicit, failed bool
	queried          bool
	statements       int            // how many it has run
	snapshot         *runtime.State // pinned, if every statement reads it

	savepoints  []*savepoint
	failedModes []ast.Mode // those that it had when an error undid its settings
}

// ErrAborted is the error of whatever follows an error in a transaction block.
var ErrAborted = sqlerr.New(pgerrcode.InFailedSQLTransaction, "current transaction is aborted, commands ignored until end of transaction block")

func (s *Session) transaction() *transaction {
	if s.txn == nil {
		s.txn = &transaction{Work: pending.Work{Runtime: s.runtime}, began: s.runtime.Clock.Now()}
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
		s.txn = &transaction{Work: pending.Work{Runtime: s.runtime}, began: txn.began, explicit: true, failed: true, failedModes: s.modes()}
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
	if txn.snapshot != nil {
		s.runtime.Unpin(txn.snapshot)
	}
	txn.Dispose()
}

// publish commits a transaction's changes, and disposes of it.
func (s *Session) publish(ctx context.Context, txn *transaction) error {
	defer s.dispose(txn)
	return txn.Commit(ctx, func(table catalog.ID, rows claim.Rows) error {
		_, err := s.take(ctx, txn, table, rows)
		return err
	})
}

// take waits for a claim, for as long as lock_timeout allows.
func (s *Session) take(ctx context.Context, txn *transaction, table catalog.ID, rows claim.Rows) (held *claim.Claim, err error) {
	err = within(ctx, s.timeouts.lock, errLockTimeout, func(ctx context.Context) (err error) {
		held, err = s.runtime.Claims.Take(ctx, &txn.Owner, table, rows)
		return err
	})
	return held, err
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

func (s *Session) tidyTemporary(ctx context.Context, client Client) error {
	if !s.temporary.ActsAtCommit() {
		return nil
	}
	x, err := s.begin(ctx, &Statement{tree: &ast.Transaction{}}, client)
	if err != nil {
		return err
	}
	defer x.release()
	return x.editor().TidyTemporary()
}

// followUp tells the client what has come of a commit, and waits for the views that it made.
func (s *Session) followUp(ctx context.Context, client Client, txn *transaction) error {
	for _, w := range txn.Writes {
		if err := w.ReportTimes(func(notice *sqlerr.Error) error { return s.notify(client, notice) }); err != nil {
			return err
		}
	}
	return s.awaitCreated(ctx, client, txn)
}

// CommitImplicit commits what earlier statements of an implicit transaction have done, for one that must see its
// effects in views. Settings and portals go on as if that were one transaction.
func (x *execution) CommitImplicit() error {
	if x.txn.explicit || x.txn.IsEmpty() {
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
	return x.Refresh()
}
