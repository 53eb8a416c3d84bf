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

func (r *Relation) keepsFilings() bool { return r.IsLarge() && r.retention.length == 0 }

// File brings a large relation's filings by some keys near to an epoch, so that it can be searched at once after a restart.
// It drops those by other keys, which were dropped or made for one statement, and reports whether it added to any.
func (r *Relation) File(ctx context.Context, keys []Key, epoch storage.Epoch) (added bool, err error) {
	if !r.keepsFilings() {
		return false, nil
	}
	for _, f := range r.keepOnly(keys) {
		shelved, err := f.shelve(ctx, epoch, int64(r.space.Portion()/2))
		if added = added || shelved; err != nil {
			return added, err
		}
	}
	return added, nil
}

// keepOnly returns the filings by some keys, with any that scans need, and drops the others.
func (r *Relation) keepOnly(keys []Key) (kept []*filing) {
	for _, key := range keys {
		if f := r.filingBy(key); !slices.Contains(kept, f) {
			kept = append(kept, f)
		}
	}
	_, retractions := r.Log.Size()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range kept { // a reader that could not tell may have made it
		f.Unique = slices.ContainsFunc(keys, func(k Key) bool { return k.Unique && slices.Equal(k.Columns, f.Columns) })
	}
	if f := r.filed(nil); f != nil && retractions > 0 && !slices.ContainsFunc(kept, func(f *filing) bool { return f.Unique }) {
		kept = append(kept, f)
	}
	r.filings = slices.Clone(kept)
	return kept
}

// Filed returns the filings as they are. A checkpoint that has them must have the log as far as it goes now.
func (r *Relation) Filed() (saved Filed) {
	if !r.keepsFilings() {
		return nil
	}
	r.mu.Lock()
	filings := slices.Clone(r.filings)
	for _, f := range filings {
		saved = append(saved, savedFiling{Key: f.Key, Width: len(r.Kinds)})
	}
	r.mu.Unlock()
	for i, f := range filings {
		saved[i].runs, saved[i].Epoch = f.onShelf()
	}
	return saved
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
