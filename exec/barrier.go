package exec

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Await receives from a channel, but spins for a moment first. Workers mostly wait for each other for less time
// than it takes to wake a thread.
func Await[T any](c chan T) (value T, sent bool) {
	for began := time.Now(); ; runtime.Gosched() {
		select {
		case value, sent = <-c:
			return value, sent
		default:
		}
		if time.Since(began) > 200*time.Microsecond {
			value, sent = <-c
			return value, sent
		}
	}
}

// A barrier is where workers meet once.
type barrier struct {
	absent atomic.Int32
	failed atomic.Bool
	open   chan struct{}
}

func newBarriers(count, workers int) []barrier {
	barriers := make([]barrier, count)
	for i := range barriers {
		barriers[i].absent.Store(int32(workers))
		barriers[i].open = make(chan struct{})
	}
	return barriers
}

// meet returns when all have come, and reports whether each has succeeded.
func (b *barrier) meet(succeeded bool) bool {
	if !succeeded {
		b.failed.Store(true)
	}
	if b.absent.Add(-1) == 0 {
		close(b.open)
	}
	Await(b.open)
	return !b.failed.Load()
}
