package session

import (
	"fmt"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/engine/pending"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/engine/subscription"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// bindSubscribe returns the relation, and the value of AFTER if there is one and its parameters are known.
func (x *execution) bindSubscribe(subscribe *ast.Subscribe) (o *catalog.Object, after *vector.Vector, err error) {
	name := subscribe.Relation
	if o, err = x.binder.Catalog.Relation(name); err != nil {
		return nil, nil, err
	}
	if o.Kind != ast.MaterializedView && !o.IsJournaled() && !isComputed(o) {
		return nil, nil, sqlerr.New(pgerrcode.WrongObjectType, "cannot subscribe to %s %q, which stores no changes", o.Noun(), o.Name).At(name.Pos)
	}
	if subscribe.After != nil {
		after, err = x.binder.Constant(subscribe.After, vector.Int8.Type(), "AFTER")
	}
	return o, after, err
}

func (x *execution) describeSubscribe(subscribe *ast.Subscribe) (columns []vector.Column, returnsRows bool, err error) {
	o, _, err := x.bindSubscribe(subscribe)
	if err != nil {
		return nil, false, err
	}
	return subscription.Columns(o), true, nil
}

func (x *execution) subscribe(subscribe *ast.Subscribe) (tag string, err error) {
	if err := x.CommitImplicit(); err != nil {
		return "", err
	}
	o, after, err := x.bindSubscribe(subscribe)
	if err == nil {
		err = x.guard.Permit(o, catalog.Select)
	}
	if err != nil {
		return "", err
	}
	if err := x.age(o.ID); err != nil {
		return "", err
	}
	request, err := subscriptionRequest(subscribe, after, x.state.Epoch)
	if err != nil {
		return "", err
	}
	if isComputed(o) {
		return x.subscribeByQuery(subscribe, o, request)
	}
	sub, err := x.openSubscription(o, request)
	if err != nil {
		return "", err
	}
	defer sub.Close()
	x.release()
	if err := x.client.Columns(subscription.Columns(o), true); err != nil {
		return "", err
	}
	counter := &rowCounter{Client: x.client}
	err = x.whilePermitted(func() error {
		err := unlessEnough(sub.Run(x.ctx, counter, x.runtime.Clock, x.censoredNotice))
		if err != nil && o.Plan != nil && x.ctx.Err() == nil {
			return runtime.Blame(err, o)
		}
		return err
	})
	return fmt.Sprintf("SELECT %d", counter.rows), err
}

func (x *execution) openSubscription(o *catalog.Object, request subscription.Request) (*subscription.Subscription, error) {
	stored := x.state.Stored(o.ID)
	if stored.Rows == nil || len(stored.Object.Columns) != len(o.Columns) {
		return nil, pending.ErrUncommitted(o)
	}
	if stored.Flow != nil {
		if err := stored.Flow.Reach(x.ctx, x.state.Epoch); err != nil {
			return nil, runtime.Blame(err, o)
		}
	}
	return x.runtime.Subscribe(x.state, o.ID, request)
}

func subscriptionRequest(subscribe *ast.Subscribe, after *vector.Vector, now storage.Epoch) (subscription.Request, error) {
	r := subscription.Request{After: now, Snapshot: after == nil}
	err := option.Apply(connector.OptionsOf(subscribe.Options), map[string]option.Setter{
		"snapshot": option.Flag(&r.Snapshot), "progress": option.Flag(&r.Progress),
	})
	switch {
	case err != nil || after == nil:
		return r, err
	case after.IsNull(0) || after.Words[0] < 0:
		return r, sqlerr.New(pgerrcode.InvalidParameterValue, "AFTER must not be null or negative").At(subscribe.After.Position())
	case r.Snapshot:
		return r, sqlerr.New(pgerrcode.InvalidParameterValue, "a subscription with AFTER has no snapshot").At(subscribe.After.Position())
	}
	r.After = storage.Epoch(after.Words[0])
	return r, nil
}

// A rowCounter counts the rows that it passes on.
type rowCounter struct {
	Client
	rows int
}

func (c *rowCounter) Rows(b *vector.Batch) error {
	c.rows += b.Len
	return c.Client.Rows(b)
}

func (c *rowCounter) SharedRows(shared *subscription.Shared) error {
	sharer, ok := c.Client.(Sharer)
	if !ok {
		return c.Rows(shared.Rows)
	}
	c.rows += shared.Rows.Len
	return sharer.SharedRows(shared)
}
