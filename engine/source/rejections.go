package source

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// A stream keeps only its latest rejections, and the start of each.
const (
	keptRejections = 1000
	keptBytes      = 1 << 10
)

// rejectionsOwner owns their checkpoint. It is no user's object.
const rejectionsOwner = 1

// A Rejection is a record that was skipped.
type Rejection struct {
	Partition string
	Offset    int64
	Record    string
	Cause     *sqlerr.Error
	At        time.Time
}

// Rejections holds those of all streams, each once however many readers meet it. It is safe for concurrent use.
type Rejections struct {
	store   *storage.Store
	catalog func() *catalog.Catalog

	mu       sync.Mutex
	byStream map[catalog.ID][]Rejection
	counts   map[catalog.ID]int64 // since it was loaded
	unsaved  bool
}

// LoadRejections returns those that a store has. latest gives the catalog, in which on_error may change.
func LoadRejections(store *storage.Store, latest func() *catalog.Catalog) (*Rejections, error) {
	r := &Rejections{store: store, catalog: latest, byStream: map[catalog.ID][]Rejection{}, counts: map[catalog.ID]int64{}}
	if saved := store.Saved(rejectionsOwner); saved != nil {
		return r, json.Unmarshal(saved.Facts, &r.byStream)
	}
	return r, nil
}

// Of returns a stream's, oldest first.
func (r *Rejections) Of(stream catalog.ID) []Rejection {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.byStream[stream])
}

// Count returns how many a stream has had since the engine started.
func (r *Rejections) Count(stream catalog.ID) int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.counts[stream]
}

func (r *Rejections) skips(o *catalog.Object) bool {
	if latest := r.catalog().ByID(o.ID); latest != nil {
		return latest.SkipsErrors
	}
	return o.SkipsErrors
}

func (r *Rejections) add(o *catalog.Object, partition string, offset int64, record []byte, cause error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	kept := r.byStream[o.ID]
	if slices.ContainsFunc(kept, func(k Rejection) bool { return k.Offset == offset && k.Partition == partition }) {
		return
	}
	r.counts[o.ID]++
	shortened := *sqlerr.From(cause)
	shortened.Message, shortened.Detail = excerpt(shortened.Message), excerpt(shortened.Detail)
	kept = append(kept, Rejection{partition, offset, strings.TrimRight(excerpt(record), "\r\n"), &shortened, time.Now()})
	r.byStream[o.ID], r.unsaved = kept[max(len(kept)-keptRejections, 0):], true
}

// excerpt returns the start of some bytes as text that SQL can hold.
func excerpt[T string | []byte](text T) string {
	const replacement = "\uFFFD"
	return strings.ToValidUTF8(strings.ReplaceAll(string(text[:min(len(text), keptBytes)]), "\x00", replacement), replacement)
}

// save comes before any position that is past a rejected record can become durable.
func (r *Rejections) save() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.unsaved {
		return nil
	}
	for id := range r.byStream {
		if r.catalog().ByID(id) == nil {
			delete(r.byStream, id)
			delete(r.counts, id)
		}
	}
	facts, err := json.Marshal(r.byStream)
	if err == nil {
		err = r.store.Save(rejectionsOwner, &storage.Checkpoint{Facts: facts})
	}
	r.unsaved = err != nil
	return err
}
