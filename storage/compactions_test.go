package storage

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/streamsql/streamsql/memory"
)

func TestCompactionsWaitForAnOpenThatSucceeds(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	disk := vfs.NewMem()
	o := options(disk, memory.Least)
	o.DisableAutomaticCompactions = true
	db, err := pebble.Open("data", o)
	check(err)
	for range 2 * o.L0CompactionThreshold {
		check(db.Flush())
		check(db.Set([]byte("key"), nil, pebble.Sync)) // the last is left for Open to flush
	}
	check(db.Close())

	var began atomic.Int32
	ended := make(chan struct{}, 100)
	open := func(files vfs.FS) (*pebble.DB, error) {
		o := options(files, memory.Least)
		o.EventListener.CompactionBegin = func(pebble.CompactionInfo) { began.Add(1) }
		o.EventListener.CompactionEnd = func(pebble.CompactionInfo) { ended <- struct{}{} }
		return openPebble("data", o)
	}
	_, err = open(errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if strings.HasSuffix(op.Path, ".dbtmp") { // the options, which come after that flush
			return errorfs.ErrInjected
		}
		return nil
	})))
	if time.Sleep(20 * time.Millisecond); err == nil || began.Load() > 0 {
		t.Fatalf("Open gave %v, and began %d compactions", err, began.Load())
	}
	db, err = open(disk)
	check(err)
	<-ended
	check(db.Close())
}
