package runtime

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/subscription"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// Earliest returns the first position that a stored relation can honour: it has every change after that epoch.
func (s *State) Earliest(id catalog.ID) storage.Epoch {
	return max(s.entry(id).created, s.entry(id).switched, s.Stored(id).Rows.Log.Earliest())
}

// Subscribe opens a subscription to a stored relation as of a pinned state, which a view must have reached.
func (r *Runtime) Subscribe(s *State, id catalog.ID, request subscription.Request) (*subscription.Subscription, error) {
	stored := s.Stored(id)
	if request.After < r.restored {
		return nil, sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "epoch %d is from before this server was restored from a backup", request.After).
			WithHint("Subscribe without AFTER, to start again from the contents.")
	}
	if earliest := s.Earliest(id); request.After < earliest {
		return nil, subscription.ErrForgotten(stored.Object, request.After, earliest)
	}
	if request.Now = s.Epoch; request.After > s.Epoch {
		return nil, sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "epoch %d has not been reached", request.After).
			WithDetail("The latest is %d. The position may be another server's, or from before a restore.", s.Epoch)
	}
	sub, err := r.subscriptions.Open(stored, request)
	if err == nil && r.State().Stored(id).Rows != stored.Rows {
		sub.Close() // it came too late to be told of a drop or a new column
		return nil, catalog.ErrChanged
	}
	return sub, err
}

// forgetChanges drops what tables have kept past their change_retention, and reports whether there was any.
func (r *Runtime) forgetChanges() (forgot bool) {
	s := r.State()
	for id, e := range s.entries.Scan {
		forgot = e.journaled.Forget(storage.Retention(s.Catalog.ByID(id).KeepsChanges()), func() storage.Epoch { return r.horizon(id) }) || forgot
	}
	return forgot
}
