package runtime

import (
	"bytes"
	"maps"
	"slices"
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// receipts has those that only the journal holds. A checkpoint moves them to the store.
type receipts struct {
	mu    sync.Mutex
	byKey map[string]*storage.Receipt
}

var errReceipted = sqlerr.New(pgerrcode.SerializationFailure, "another request with this idempotency key committed first")

// add shows some receipts at the same moment as showRows shows their rows, so that a retry never meets one without the other.
func (all *receipts) add(journaled []*storage.Receipt, showRows func()) {
	all.mu.Lock()
	defer all.mu.Unlock()
	showRows()
	for _, receipt := range journaled {
		all.byKey[string(receipt.Key)] = receipt
	}
}

// Receipt returns the one that has been committed with a key and has yet to expire, or nil.
func (r *Runtime) Receipt(key []byte) (*storage.Receipt, error) {
	r.receipts.mu.Lock()
	receipt := r.receipts.byKey[string(key)]
	r.receipts.mu.Unlock()
	now := max(r.State().Clock, r.now())
	if receipt != nil && receipt.HoldsAt(now) {
		return receipt, nil
	}
	return r.Store.Receipt(key, now)
}

// checkReceipt refuses a commit whose key is taken, before its group or in it.
func (r *Runtime) checkReceipt(g *group, c *Commit) error {
	if c.Receipt == nil {
		return nil
	}
	earlier, err := r.Receipt(c.Receipt.Key)
	isSame := func(other *storage.Receipt) bool { return bytes.Equal(other.Key, c.Receipt.Key) }
	if err == nil && (earlier != nil || slices.ContainsFunc(g.receipts, isSame)) {
		return errReceipted
	}
	return err
}

// saveReceipts must come between a checkpoint's cut and its saving.
func (r *Runtime) saveReceipts(clock int64) error {
	all := &r.receipts
	all.mu.Lock()
	saved := maps.Clone(all.byKey)
	all.mu.Unlock()
	if err := r.Store.SaveReceipts(slices.Collect(maps.Values(saved)), clock); err != nil {
		return err
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	maps.DeleteFunc(all.byKey, func(key string, receipt *storage.Receipt) bool { return saved[key] == receipt })
	return nil
}
