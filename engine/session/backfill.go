package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/engine/system"
	"github.com/streamsql/streamsql/sqlerr"
)

// progressEvery is how often a client that waits for a new view is told that it is still at work.
const progressEvery = 5 * time.Second

// awaitCreated returns when the views, sinks and fed relations of a committed transaction have read their history.
//
// If one cannot, or the client cancels, a CREATE that was alone in its transaction is undone and fails.
// With other changes the commit must stand, so the error is a notice.
func (s *Session) awaitCreated(ctx context.Context, client Client, txn *transaction) error {
	for _, change := range txn.Changes {
		if change.Old != nil || change.New.Plan == nil && !change.New.Fed {
			continue
		}
		stored := s.runtime.State().Stored(change.New.ID)
		if stored.Object == nil {
			continue
		}
		err := s.awaitBackfill(ctx, client, stored)
		if err == nil {
			continue
		}
		if s.undoCreate(txn, stored.Object) {
			return err
		}
		if err := s.notify(client, sqlerr.From(err)); err != nil {
			return err
		}
	}
	return nil
}

// undoCreate drops an object and its keys, if they are all that a transaction made.
func (s *Session) undoCreate(txn *transaction, o *catalog.Object) bool {
	drop := new(runtime.Commit)
	for _, change := range slices.Backward(txn.Changes) {
		if change.Old != nil || change.New.ID != o.ID && change.New.Owner != o.ID {
			return false
		}
		drop.Changes = append(drop.Changes, catalog.Change{Old: change.New})
	}
	return len(txn.Writes) == 0 && s.runtime.Commit(drop) == nil
}

func (s *Session) awaitBackfill(ctx context.Context, client Client, stored flow.Stored) error {
	for began := time.Now(); ; {
		patience, cancel := context.WithTimeout(ctx, progressEvery)
		err := s.runtime.Settle(patience, stored)
		cancel()
		if err == nil || ctx.Err() != nil {
			return err
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			return system.FailureSeenBy(permit.New(s.identity(), s.runtime.State().Catalog).Rights, stored.Object, err)
		}
		notice := sqlerr.Notice("%s %q is still reading its history, after %s",
			stored.Object.Noun(), stored.Object.Name, time.Since(began).Round(time.Second))
		if err := s.notify(client, notice); err != nil {
			return err
		}
	}
}

// AwaitStandIns returns when they have caught up.
func (x *execution) AwaitStandIns(standIns []*catalog.Object) error {
	x.release()
	for _, standIn := range standIns {
		stored := x.runtime.State().Stored(standIn.ID)
		if stored.Flow == nil {
			return catalog.ErrChanged
		}
		if err := x.awaitBackfill(x.ctx, x.client, stored); err != nil {
			return err
		}
	}
	return nil
}
