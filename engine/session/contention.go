package session

import (
	"context"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/claim"
)

// patientAttempts is how often a statement claims just its own rows before it claims their whole table.
// More than one is rare, unless the rows have no key that outlasts a change.
const patientAttempts = 2

// untilUndisturbed returns an attempt whose rows nobody else has changed, or will until the transaction ends.
// In a block, and under REPEATABLE READ, it returns the first, and a conflict is the client's to handle.
func (x *execution) untilUndisturbed(attempt func() (*rowChange, error)) (*rowChange, error) {
	var held *claim.Claim
	for n := 1; ; n++ {
		c, err := attempt()
		if err != nil || x.txn.explicit || x.txn.snapshot != nil || !c.plan.Retracts && c.plan.Conflict == nil {
			return c, err
		}
		rows, err := claim.Touched(c.indexes(), c.segments())
		if c.claimed = true; err != nil || x.txn.owner.Holds(c.object.ID, rows) {
			return c, err
		}
		if n > patientAttempts {
			rows = claim.All
		}
		x.runtime.Claims.Release(held)
		if held, err = x.take(x.ctx, x.txn, c.object.ID, rows); err != nil {
			return nil, err
		}
		if disturbed, err := c.disturbed(rows); err != nil || !disturbed {
			return c, err
		}
		if err := x.refresh(); err != nil {
			return nil, err
		}
	}
}

// disturbed reports whether any of some rows may have been changed since the statement read them.
func (w *writer) disturbed(rows claim.Rows) (bool, error) {
	committed := w.state.Stored(w.object.ID).Rows
	if committed == nil {
		return false, nil
	}
	since, err := committed.Log.Between(w.state.Epoch, w.runtime.Epoch())
	if err != nil {
		return false, err
	}
	changed, err := claim.Touched(w.indexes(), since)
	return changed.Meets(rows), err
}

// claimWrites waits for the statements that were promised rows which a transaction is about to commit.
func (s *Session) claimWrites(ctx context.Context, txn *transaction) error {
	for _, w := range txn.writes {
		if !w.unclaimed {
			continue
		}
		rows, err := claim.Touched(w.Indexes, w.Own.Log.Segments())
		if err == nil && !txn.owner.Holds(w.Object.ID, rows) {
			_, err = s.take(ctx, txn, w.Object.ID, rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// take waits for a claim, for as long as lock_timeout allows.
func (s *Session) take(ctx context.Context, txn *transaction, table catalog.ID, rows claim.Rows) (held *claim.Claim, err error) {
	err = within(ctx, s.timeouts.lock, errLockTimeout, func(ctx context.Context) (err error) {
		held, err = s.runtime.Claims.Take(ctx, &txn.owner, table, rows)
		return err
	})
	return held, err
}
