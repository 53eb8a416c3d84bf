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

// threadLender returns a function after which, for a while, more goroutines may run at once than there are cores.
// With all its threads busy, Go looks at the network only every 10 ms, and commits wait for that. At other times
// spare threads would slow a large COPY or SELECT by a tenth. It returns nil if the user has set GOMAXPROCS,
// or if the collector runs so often that it would take the cores with them.
func threadLender(budget memory.Budget) func() {
	if os.Getenv("GOMAXPROCS") != "" || budget.IsTight() {
		return nil
	}
	threads := runtime.GOMAXPROCS(0) + spareThreads
	recall := sync.OnceValue(func() *time.Timer { return time.AfterFunc(lentFor, runtime.SetDefaultGOMAXPROCS) })
	return func() {
		recall().Reset(lentFor)
		runtime.GOMAXPROCS(threads)
	}
}
