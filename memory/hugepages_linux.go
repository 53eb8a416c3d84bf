package memory

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// The heap has huge pages between these sizes. A small one gains little, and a virtual machine may be slow to find them.
const smallHeap, hugeHeap = 32 << 20, 512 << 20

// preferHugePages spares hash tables most of their page faults and TLB misses where Linux gives huge pages only on request.
// Go never asks. So this asks for a stretch of the heap that it leaves untouched and frees, which the runtime then uses first.
func preferHugePages() {
	_ = unix.Madvise(make([]byte, hugeHeap)[smallHeap:], unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
