package disk

import "golang.org/x/sys/unix"

// StartWriteback has the disk take a file's new pages while more are encoded, so that its sync is short.
// Pebble's SyncTo would do a whole sync on any file system but ext4.
func StartWriteback(fd uintptr) {
	_ = unix.SyncFileRange(int(fd), 0, 0, unix.SYNC_FILE_RANGE_WRITE) // the sync reports any failure
}

// YieldCore spares a thread that has just woken the wait for the scheduler's next tick, which is milliseconds away.
func YieldCore() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }
