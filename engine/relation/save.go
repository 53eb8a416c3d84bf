package relation

import (
	"context"
	"fmt"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
)

// quickTally is the size of a tally that is built soon enough after a restart.
const quickTally = 96 << 20

// Filed is a relation's filings at a checkpoint. Its exported fields belong among the checkpoint's facts.
type Filed []savedFiling

type savedFiling struct {
	Key
	Width int // how many columns the rows have
	Epoch storage.Epoch
	runs  spill.Runs
}

// KeysOf returns the keys of some indexes.
func KeysOf(indexes []*catalog.Object) (keys []Key) {
	for _, o := range indexes {
		keys = append(keys, Key{o.Index.Columns, o.Index.Unique})
	}
	return keys
}

// IsLarge reports whether building a tally would take long, or too much memory.
func (r *Relation) IsLarge() bool {
	rows, _ := r.Log.Size()
	return r.space != nil && tallyBytes(rows, r.Log.Bytes()) > min(quickTally, r.space.Pool.Limit()/3)
}

// File brings a large relation's filings by some keys up to an epoch, so that it can be searched at once after a restart.
// It drops those by other keys, which were dropped or made for one statement.
func (r *Relation) File(ctx context.Context, keys []Key, epoch storage.Epoch) (saved Filed, err error) {
	if !r.IsLarge() || r.retention.length > 0 {
		return nil, nil
	}
	if _, retractions := r.Log.Size(); retractions > 0 && !slices.ContainsFunc(keys, func(k Key) bool { return k.Unique }) {
		r.mu.Lock()
		if f := r.filed(nil); f != nil { // scans use it
			keys = append(slices.Clip(keys), f.Key)
		}
		r.mu.Unlock()
	}
	var kept []*filing
	for _, key := range keys {
		f := r.filingBy(key)
		if slices.Contains(kept, f) {
			continue
		}
		f.mu.Lock()
		err := f.follow(ctx, epoch, true)
		kept, saved = append(kept, f), append(saved, savedFiling{key, len(r.Kinds), f.shelved, f.shelf.Runs()})
		if f.mu.Unlock(); err != nil {
			return nil, err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.filings = kept
	return saved, nil
}

func filingList(name string, key Key) string { return fmt.Sprint(name, " by ", key.Columns) }

// SaveIn adds the filings to a checkpoint that has their log under a name.
func (saved Filed) SaveIn(c *storage.Checkpoint, name string) {
	for _, f := range saved {
		c.Runs[filingList(name, f.Key)] = f.runs
	}
}

// Restore gives an empty relation the log and filings that a checkpoint has under a name.
func (r *Relation) Restore(c *storage.Checkpoint, name string, saved Filed) {
	r.Log.Restore(c, name)
	r.compacted = r.Log.Compacted()
	for _, f := range saved {
		if f.Width == len(r.Kinds) {
			shelf := r.newLedger(f.Columns, c.Runs[filingList(name, f.Key)])
			r.filings = append(r.filings, &filing{Key: f.Key, relation: r, shelf: shelf, shelved: f.Epoch, epoch: f.Epoch})
		}
	}
}
