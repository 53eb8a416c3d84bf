package storage

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// ReceiptLifetime is how long a receipt is found.
const ReceiptLifetime = 24 * time.Hour

const lifetimeMicros = int64(ReceiptLifetime / time.Microsecond)

// A Receipt says that a batch with some key has been committed.
type Receipt struct {
	Key    []byte
	Digest []byte // of the batch
	Rows   int
	Clock  int64 // when it was
}

// HoldsAt reports whether the receipt has yet to expire.
func (r *Receipt) HoldsAt(clock int64) bool { return clock-r.Clock < lifetimeMicros }

// receiptKey starts with the day, so that expiry is one range a day. Adding a century keeps days positive.
func receiptKey(clock int64, rest []byte) []byte {
	const century = 36525
	return append(key(receiptPrefix, uint64(clock/lifetimeMicros+century)), rest...)
}

// Receipt returns the saved one that has a key and holds at some time, or nil.
func (s *Store) Receipt(of []byte, clock int64) (*Receipt, error) {
	for _, day := range []int64{clock, clock - lifetimeMicros} {
		value, closer, err := s.data.Get(receiptKey(day, of))
		if errors.Is(err, pebble.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		r := new(Receipt)
		if err := errors.Join(json.Unmarshal(value, r), closer.Close()); err != nil || r.HoldsAt(clock) {
			return r, err
		}
	}
	return nil, nil
}

// SaveReceipts makes some durable, and frees those of the days that have expired by some time.
func (s *Store) SaveReceipts(receipts []*Receipt, clock int64) error {
	batch := s.data.NewBatch()
	defer batch.Close()
	for _, r := range receipts {
		value, err := json.Marshal(r)
		if err := errors.Join(err, batch.Set(receiptKey(r.Clock, r.Key), value, nil)); err != nil {
			return err
		}
	}
	first, kept := []byte{receiptPrefix}, receiptKey(clock-lifetimeMicros, nil)
	expired, err := s.data.NewIter(&pebble.IterOptions{LowerBound: first, UpperBound: kept})
	if err != nil {
		return err
	}
	if expired.First() {
		err = batch.DeleteRange(first, kept, nil)
	}
	if err := errors.Join(err, expired.Close()); err != nil || batch.Empty() {
		return err
	}
	return s.orExit(func() error { return batch.Commit(pebble.Sync) })
}
