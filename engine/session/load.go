package session

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/connector/upload"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// Loaded is what has come of a Load.
type Loaded struct {
	Rows int
	// Committed may be set even with an error, which is then a view's or sink's, or ended the wait for them.
	Committed bool
	// Replayed says that an earlier Load with the same key committed the rows.
	Replayed bool
}

// ErrKeyReused refuses other rows under an idempotency key that is taken.
var ErrKeyReused = sqlerr.New(pgerrcode.DataException, "the idempotency key has been used for another batch").
	WithHint("Retry with the same body, format and parameters, or give a new batch a new key.")

// Load commits a batch of rows to a table or stream, and returns when they have passed every view and sink that follows it.
// A key, if there is one, commits with them, and a later Load that has it adds nothing. No transaction may be open.
func (s *Session) Load(ctx context.Context, table ast.Name, batch *upload.Batch, key string, client Client) (loaded Loaded, err error) {
	defer s.abortOn(&err)
	st := CopyInto(table)
	s.announce(st)
	s.runtime.Meter.Statements.Inc()
	err = within(ctx, s.timeouts.statement, errTimeout, func(ctx context.Context) (err error) {
		defer sqlerr.Recover(&err)
		x, err := s.begin(ctx, st, client)
		if err != nil {
			return err
		}
		defer x.release()
		target, err := x.binder.Target(table, nil)
		if err := cmp.Or(err, x.checkWritable(st.tree)); err != nil {
			return err
		}
		if loaded, err = (&loader{x, table, target, batch}).loadOnce(key); err != nil {
			return x.censor(err)
		}
		return x.censorFlush(x.settleAfter(target.Object))
	})
	return loaded, err
}

type loader struct {
	*execution
	table  ast.Name
	target bind.Target
	batch  *upload.Batch
}

// loadOnce takes no lock, so a retry never waits for an attempt that hangs. The commit says which of them counts.
func (l *loader) loadOnce(key string) (Loaded, error) {
	if key == "" {
		return l.load(nil)
	}
	scoped := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", l.guard.Creator(), l.target.Object.ID, key))
	receipt := &storage.Receipt{Key: scoped[:]}
	earlier, err := l.runtime.Receipt(receipt.Key)
	if err != nil {
		return Loaded{}, err
	}
	if earlier == nil {
		loaded, failure := l.load(receipt)
		if failure == nil {
			return loaded, nil
		}
		if earlier, err = l.runtime.Receipt(receipt.Key); err != nil || earlier == nil {
			return loaded, failure
		}
	}
	l.rollback()
	l.release()
	digest, err := l.batch.Digest()
	if err == nil && !bytes.Equal(digest, earlier.Digest) {
		err = ErrKeyReused
	}
	return Loaded{Rows: earlier.Rows, Committed: err == nil, Replayed: true}, err
}

// load fills in the receipt, if there is one, and commits it with the rows.
func (l *loader) load(receipt *storage.Receipt) (loaded Loaded, err error) {
	if loaded.Rows, err = l.copySupplied(l.table, l.target.Object, l.batch); err == nil && receipt != nil {
		receipt.Rows, l.txn.Receipt = loaded.Rows, receipt
		receipt.Digest, err = l.batch.Digest()
	}
	if l.release(); err == nil {
		err = l.commit(l.ctx, l.client)
	}
	loaded.Committed = err == nil
	return loaded, err
}

// settleAfter flushes what follows a relation, upstream first.
func (x *execution) settleAfter(o *catalog.Object) error {
	state := x.runtime.State()
	flows, _ := state.Catalog.Downstream(o.ID)
	for _, f := range flows {
		if f.Replaces != 0 {
			continue
		}
		if err := x.runtime.Settle(x.ctx, state.Stored(f.ID)); err != nil && x.runtime.State().Catalog.ByID(f.ID) != nil {
			return err
		}
	}
	return nil
}
