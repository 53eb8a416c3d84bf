// Package memory divides one budget among all that an engine holds, and says who must give way when it runs out.
//
// Whatever can grow with the data keeps a Gauge. It measures its holder now and then, by reflection, so that no
// operator counts its own bytes. Past the limit, the largest holders that can move to disk are pressed to do so.
// Only when those that cannot are too large by themselves does one of them fail.
package memory

import (
	"github.com/KimMachineGun/automemlimit/memlimit"
)

// A Budget is bytes for a whole process, which stays within one and a half times as many.
type Budget int64

// Least is the smallest budget that a process can keep to. A smaller one only sends rows to disk sooner.
const Least Budget = 64e6

// Default returns the budget with which the process fits in its cgroup or, without one, in the machine.
func Default() Budget {
	available, _ := memlimit.FromSystem() // zero if it is unknown
	if allowed, err := memlimit.FromCgroup(); err == nil && (allowed < available || available == 0) {
		available = allowed
	}
	return max(Budget(available/5*3), Least)
}

// IsTight reports whether what the program itself takes, and its threads, are a share that counts.
func (b Budget) IsTight() bool { return b < 1<<30 }

// Held is the share for what gauges measure. The rest of the heap is rows in flight, and garbage.
func (b Budget) Held() int64 { return int64(b) / 3 }

// Piece is the most that may be built in one piece, which is then copied a few times on its way.
func (b Budget) Piece() int64 { return int64(b) / 8 }

// Cache is the size of the storage's block cache, which is outside the heap. Pebble counts its memory tables against it.
func (b Budget) Cache() int64 { return min(max(int64(b)/16, 2<<20), 192<<20) }

// WriteBuffer is the size of each of the storage's memory tables, which are outside the heap too.
func (b Budget) WriteBuffer() int64 { return min(max(int64(b)/32, 2<<20), 32<<20) }
