package memory

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

static void trim(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
*/
import "C"

import (
	"runtime"
	"runtime/debug"
	"time"

	"github.com/streamsql/streamsql/memory/ceiling"
)

// Enforce has the whole process keep to the budget, so it is for a program's main and not for a library.
func (b Budget) Enforce() {
	ceiling.Set(b.Piece())
	debug.SetMemoryLimit(int64(b) / 4 * 3)
	if b.IsTight() {
		go trimRegularly()
	}
}

// trimRegularly returns what Pebble has freed. glibc keeps some for each thread: tens of megabytes in all.
func trimRegularly() {
	var calls int64
	for range time.Tick(100 * time.Millisecond) {
		if runtime.NumCgoCall() > calls {
			C.trim()
			calls = runtime.NumCgoCall()
		}
	}
}
