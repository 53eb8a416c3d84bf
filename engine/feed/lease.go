package feed

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// LeaseBit is added to a table's ID to name the owner of its lease: a checkpoint that has its definition. That is saved before
// upstream keeps anything for the table, and discarded once upstream has freed it, so it outlasts a DROP, an outage and a crash.
const LeaseBit = 1 << 61

// dropPatience bounds one try at freeing what upstream keeps.
const dropPatience = 10 * time.Second

// Leased returns the table of a lease.
func Leased(store *storage.Store, owner uint64) (*catalog.Object, error) {
	o := new(catalog.Object)
	return o, json.Unmarshal(store.Saved(owner).Facts, o)
}

func (f *Feeder) hasLease() bool { return f.Space.Store.Saved(f.Object.ID|LeaseBit) != nil }

func (f *Feeder) takeLease() error {
	if f.hasLease() {
		return nil
	}
	facts, err := json.Marshal(f.Object)
	if err != nil {
		return err
	}
	return f.Space.Store.Save(f.Object.ID|LeaseBit, &storage.Checkpoint{Facts: facts})
}

// Drop frees what upstream keeps for the relation, once Run has returned. It tries once, and then until ctx ends.
// It reports the first failure.
func (f *Feeder) Drop(ctx context.Context, report func(error)) {
	if f.cohort != nil {
		f.cohort.goOnWithout(f)
	}
	err := f.endLease(context.WithoutCancel(ctx))
	if err != nil {
		report(err)
	}
	for err != nil && f.Fail(ctx, err) == nil {
		err = f.endLease(ctx)
	}
}

func (f *Feeder) endLease(ctx context.Context) (err error) {
	defer sqlerr.Recover(&err)
	if !f.hasLease() {
		return nil
	}
	feed, err := f.open()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, dropPatience)
	defer cancel()
	if err := errors.Join(feed.Drop(ctx), feed.Close()); err != nil {
		return err
	}
	return f.Space.Store.Discard(f.Object.ID | LeaseBit)
}
