package storage

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/streamsql/streamsql/memory"
)

type exiting struct {
	vfs.FS
	exited bool
}

func (e *exiting) Exit() { e.exited = true }

// A write that is not synced learns of a failed log by a panic, which its caller must not be left to recover from.
func TestFailedLogEndsTheProcess(t *testing.T) {
	var failing atomic.Bool
	disk := &exiting{FS: errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if failing.Load() && op.Kind == errorfs.OpFileWrite && strings.HasSuffix(op.Path, ".log") {
			return errorfs.ErrInjected
		}
		return nil
	}))}
	s, err := OpenOn(disk, "data", memory.Least)
	if err != nil {
		t.Fatal(err)
	}
	failing.Store(true)
	s.closed = true // so that no block is freed, which would wait for the lock for ever
	for pause := time.Microsecond; err == nil; pause *= 2 {
		time.Sleep(pause) // the log must fail before a memory table fills, or Pebble ends the process by itself
		_, err = s.writeBlock(make([]byte, 8<<10))
	}
	if !disk.exited {
		t.Errorf("the process would have gone on after: %v", err)
	}
}
