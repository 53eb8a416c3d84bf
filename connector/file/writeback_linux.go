package file

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback has the disk take a file's new pages while more are encoded, so that its sync is short.
func startWriteback(f *os.File) {
	_ = unix.SyncFileRange(int(f.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) // the sync reports any failure
}
