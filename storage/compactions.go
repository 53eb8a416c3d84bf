package storage

import (
	"sync"

	"github.com/cockroachdb/pebble/v2"
)

// A compactionTurn lets Pebble run one compaction at a time, and none before the first call of Done. With Pebble's own
// scheduler, an Open that fails can leave a compaction running on what it has closed, which ends the process.
type compactionTurn struct {
	db       pebble.DBForCompaction
	granting sync.Mutex // held for calls to db, which calls back for mu

	mu                  sync.Mutex
	free, asked, closed bool
}

func (t *compactionTurn) Register(_ int, db pebble.DBForCompaction) { t.db = db }

func (t *compactionTurn) Unregister() {
	t.granting.Lock()
	defer t.granting.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.free, t.closed = false, true
}

func (t *compactionTurn) TrySchedule() (granted bool, _ pebble.CompactionGrantHandle) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.free {
		t.asked = true
		return false, nil
	}
	t.free = false
	return true, t
}

// Done passes the turn to a compaction that waits, or frees it.
func (t *compactionTurn) Done() {
	t.granting.Lock()
	defer t.granting.Unlock()
	for offer := !t.closed; offer && !t.db.Schedule(t); {
		t.mu.Lock()
		offer, t.free, t.asked = t.asked, !t.asked, false // one may have asked since Schedule looked
		t.mu.Unlock()
	}
}

func (*compactionTurn) UpdateGetAllowedWithoutPermission()                {}
func (*compactionTurn) Started()                                          {}
func (*compactionTurn) MeasureCPU(pebble.CompactionGoroutineKind)         {}
func (*compactionTurn) CumulativeStats(pebble.CompactionGrantHandleStats) {}
