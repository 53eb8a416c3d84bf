package session

import (
	"context"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/permit"
)

// authority returns the catalog that says what is permitted: the latest, even under REPEATABLE READ.
func (s *Session) authority() *catalog.Catalog {
	if latest := s.runtime.State().Catalog; s.txn.Catalog == nil || s.txn.snapshot != nil && latest != s.txn.Base {
		if own, err := latest.Apply(s.txn.Changes...); err == nil {
			return own
		}
		return latest // the transaction cannot commit
	}
	return s.txn.Catalog
}

func (x *execution) Permits() *permit.Permits {
	if c := x.authority(); x.permitted == nil || x.permitted.Catalog != c {
		x.permitted = permit.New(x.identity(), c)
	}
	return x.permitted
}

// whilePermitted runs an endless statement until it loses a right that it needed to start.
// Its context has ended by the time that anything committed with or after the loss can be read.
func (x *execution) whilePermitted(run func() error) error {
	ctx, cancel := context.WithCancelCause(x.ctx)
	defer cancel(nil)
	id, uses := x.identity(), slices.Clone(x.guard.Uses)
	defer x.runtime.Observe(func(c *catalog.Catalog) {
		p := permit.New(id, c)
		for _, u := range uses {
			if err := p.Check(u); err != nil {
				cancel(err)
			}
		}
	})()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	outer := x.ctx
	x.ctx = ctx
	err := run()
	if x.ctx = outer; err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
