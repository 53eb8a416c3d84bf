package memory

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/streamsql/streamsql/vector"
)

// A Gauge keeps a pool informed of one holder. One goroutine at a time uses it. With no Pool it does nothing.
type Gauge struct {
	_    Apart
	Pool *Pool
	// Holder names it in an error.
	Holder string
	// Wake, if set, is called when the holder is pressed. It may not block.
	Wake func()
	// Unbounded says that the holder's vectors grow until it moves. Room is kept for the copy that doubling one takes.
	Unbounded bool

	account         *account // nil while the holder has been small
	taken, interval int64
	measured        time.Time
	cleanup         runtime.Cleanup
}

type account struct {
	bytes   int64
	movable bool
	pressed atomic.Bool
	wake    func()
}

// Due notes that the holder has been given some rows, and reports whether it is time to Measure it.
func (g *Gauge) Due(given *vector.Batch) bool {
	if g.Pool == nil {
		return false
	}
	g.taken += int64(given.Size() + 16*given.Len) // a kept row takes a few words besides its own
	return g.taken > max(g.interval, min(256<<10, g.Pool.Limit()/64))
}

// Measure records the size of a holder, and whether it could move to disk now.
func (g *Gauge) Measure(holder any, movable bool) error {
	if g.Pool == nil {
		return nil
	}
	if g.account == nil {
		pool := g.Pool
		g.account = &account{wake: g.Wake}
		g.cleanup = runtime.AddCleanup(g, func(a *account) { pool.set(a, 0, false) }, g.account)
	}
	bytes, largestVector := survey(holder)
	if g.Unbounded && movable {
		bytes += largestVector
	}
	// One that keeps little of what passes through it is measured less and less often.
	g.measured, g.taken, g.interval = time.Now(), 0, min(max(2*g.taken, bytes/8), g.Pool.Limit()/32)
	if !g.Pool.set(g.account, bytes, movable) {
		return g.Pool.errExhausted(g.Holder, bytes)
	}
	return nil
}

// Recheck measures a holder that may have shrunk, unless it is small or that was done a moment ago.
func (g *Gauge) Recheck(holder any, movable bool) error {
	if g.account == nil || g.account.bytes < g.Pool.Limit()/256 || time.Since(g.measured) < 100*time.Millisecond {
		return nil
	}
	return g.Measure(holder, movable)
}

// Bytes is the last size that was measured.
func (g *Gauge) Bytes() int64 {
	if g.account == nil {
		return 0
	}
	return g.account.bytes
}

// Pressed reports whether the holder should move to disk, and then be measured again.
func (g *Gauge) Pressed() bool { return g.account != nil && g.account.pressed.Load() }

// Close gives back all that was measured. The gauge may be used again. One that is dropped does so in time.
func (g *Gauge) Close() {
	if g.account != nil {
		g.Pool.set(g.account, 0, false)
		g.cleanup.Stop()
		g.account = nil
	}
}
