package main

import (
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/streamsql/streamsql/memory"
)

const (
	// spareThreads are for a checkpoint, a filing and two merges, beside a view's workers.
	spareThreads = 4
	lentFor      = 30 * time.Second
)

// lendForHeavyWork returns a function that, for a while, spends threads and memory to keep commits quick.
//
// With all its threads busy, Go looks at the network only every 10 ms, and commits wait for that. At other times
// spare threads would slow a large COPY or SELECT by a tenth. Commits also wait for collections, which saves and
// merges would bring several times a second.
//
// It returns nil if the user has set GOMAXPROCS, or if the collector must run so often that it would take the cores with the threads.
func lendForHeavyWork(budget memory.Budget) func() {
	if os.Getenv("GOMAXPROCS") != "" || budget.IsTight() {
		return nil
	}
	threads := runtime.GOMAXPROCS(0) + spareThreads
	recall := sync.OnceValue(func() *time.Timer {
		return time.AfterFunc(lentFor, func() {
			runtime.SetDefaultGOMAXPROCS()
			lentGarbage.Store(0)
		})
	})
	return func() {
		recall().Reset(lentFor)
		runtime.GOMAXPROCS(threads)
		lentGarbage.Store(min(uint64(budget)/8, 1<<30))
	}
}
