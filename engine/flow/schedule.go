package flow

import (
	"time"

	"github.com/streamsql/streamsql/exec/paging"
	"github.com/streamsql/streamsql/storage/spill"
)

// putOff is how long a save waits for the one before it, or for room, until it looks again.
const putOff = 100 * time.Millisecond

// A schedule says when a view's next save is.
type schedule struct {
	view     *View
	interval time.Duration
	last     time.Time // when the last began
	expiry   time.Time // of its old changes: a quiet view saves too, to free them
	due      time.Time // zero while there is nothing to save
	alarm    <-chan time.Time
}

func (v *View) scheduleSave(interval time.Duration) *schedule {
	s := &schedule{view: v, interval: interval, last: time.Now(), expiry: v.Rows.Log.Expiry(v.keepsChanges())}
	if !s.expiry.IsZero() {
		s.alarm = time.After(time.Until(s.expiry))
	}
	return s
}

func (s *schedule) after(wait time.Duration) {
	s.due, s.alarm = time.Now().Add(wait), time.After(wait)
}

// noteWork says that there is something to save.
func (s *schedule) noteWork() {
	switch {
	case !s.due.IsZero():
	case s.view.hasLargeState(): // replay must read its keys from disk, and is far slower than the work was at first
		s.after(s.interval / 16)
	default:
		s.after(s.interval)
	}
}

func (s *schedule) isDue() bool {
	v := s.view
	if s.due.IsZero() {
		return false
	}
	if v.delivery.hurry.Load() {
		return true
	}
	timely := !time.Now().Before(s.due)
	if !timely && v.unsavedBytes < max(v.unsavedLimit, 32<<20) {
		return false
	}
	// It is better to go on for its readers than to wait.
	if s.isRested() && v.store.Impatient().CheckRoom() == nil {
		return true
	}
	if timely {
		s.after(putOff)
	}
	return false
}

// isRested lets only the interval bring a save so soon that saving would take over a quarter of the time.
func (s *schedule) isRested() bool {
	took, over := s.view.saver.lastTook()
	return over && time.Since(s.last) >= min(4*took, s.interval)
}

// isDueWhileQuiet is for a view that has no epoch to take.
func (s *schedule) isDueWhileQuiet() bool {
	if s.view.upkeep.wantsSave.Load() {
		s.noteWork()
	}
	return s.due.IsZero() && !s.expiry.IsZero() && !time.Now().Before(s.expiry)
}

func (v *View) hasLargeState() bool {
	var bytes int64
	if saved := v.store.Saved(v.object.ID); saved != nil {
		for _, runs := range saved.Runs {
			_, own := spill.Runs(runs).Size()
			bytes += own
		}
	}
	return bytes > 2*paging.LoadedWhole
}
