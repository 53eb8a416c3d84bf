package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// leastGarbage is how much is allocated between collections, at least. By default a server with little data would
// collect a hundred times a second under small statements. A memory limit still comes first.
const leastGarbage = 32 << 20

// lentGarbage takes the place of leastGarbage while it is more.
var lentGarbage atomic.Uint64

// paceCollector sets the garbage collector's percentage now and after every collection, unless the user has set one.
func paceCollector() {
	runtime.MemProfileRate = 0 // nothing reads the profile, and every collection would update it
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

func pace(before int) {
	const leastHeap = 4 << 20 // the runtime scales its own minimum by the percentage too
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * int(max(max(leastGarbage, lentGarbage.Load())/max(live[0].Value.Uint64(), leastHeap), 1))
	if percent != before {
		debug.SetGCPercent(percent)
	}
	runtime.AddCleanup(new(*byte), pace, percent)
}
