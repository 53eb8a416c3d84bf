package wal

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/streamsql/streamsql/storage/disk"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func payloadOf(number uint64) []byte {
	return bytes.Repeat([]byte{byte(number)}, []int{0, 100, 5000, 20_000, 100_000}[number*number%7%5])
}

func add(l *Log, number uint64) error {
	return l.Append(number, append(make([]byte, HeaderSize), payloadOf(number)...))
}

func reopen(t *testing.T, files vfs.FS, after uint64) (*Log, error) {
	l, err := Open(files, "data/log")
	must(t, err)
	return l, l.Replay(after, func(number uint64, payload []byte) error {
		if after++; number != after || !bytes.Equal(payload, payloadOf(number)) {
			t.Fatalf("got record %d of %d bytes in place of record %d", number, len(payload), after)
		}
		return nil
	})
}

func newDisk(t *testing.T) *vfs.MemFS {
	files := vfs.NewCrashableMem()
	must(t, files.MkdirAll("data", 0o700))
	must(t, disk.SyncDir(files, "/"))
	return files
}

func TestPowerCutsLoseNothingAcknowledged(t *testing.T) {
	random, files := rand.New(rand.NewPCG(1, 2)), newDisk(t)
	var acknowledged, truncated uint64
	for range 100 {
		operations := -1 // until the power fails
		failing := errorfs.Wrap(files, errorfs.InjectorFunc(func(errorfs.Op) error {
			if operations == 0 {
				return errorfs.ErrInjected
			}
			operations--
			return nil
		}))
		l, err := reopen(t, failing, truncated)
		if must(t, err); l.last < acknowledged || l.last > acknowledged+1 {
			t.Fatalf("recovered up to record %d, with %d acknowledged", l.last, acknowledged)
		}
		for acknowledged, operations = l.last, random.IntN(20); add(l, acknowledged+1) == nil; {
			if acknowledged++; random.IntN(6) == 0 {
				truncated = max(truncated, acknowledged-min(acknowledged, random.Uint64N(3)))
				_ = l.Truncate(truncated) // the power may fail here too
			}
		}
		files = files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: random.IntN(101), RNG: random})
	}
}

func TestDamageIsNotTakenForACrash(t *testing.T) {
	for name, damage := range map[string]func(*Log) error{
		"a lost file": func(l *Log) error { return l.files.Remove(l.path(1)) },
		"a changed byte": func(l *Log) error {
			_, err := l.file.WriteAt([]byte{0xff}, HeaderSize)
			return err
		},
	} {
		files := newDisk(t)
		var l *Log
		for _, numbers := range [][]uint64{{1, 2}, {3, 4}} {
			l, _ = reopen(t, files, 0)
			must(t, add(l, numbers[0]))
			must(t, add(l, numbers[1]))
		}
		must(t, damage(l))
		if _, err := reopen(t, files, 0); err == nil {
			t.Errorf("%s went unnoticed", name)
		}
	}
}

func TestSparesTakeRecords(t *testing.T) {
	files := newDisk(t)
	l, err := reopen(t, files, 0)
	must(t, err)
	for l.spare == nil {
		must(t, l.Append(l.last+1, make([]byte, HeaderSize)))
	}
	l.spare <- <-l.spare
	empty := l.last
	for range 20 { // which overflow the spare
		must(t, add(l, l.last+1))
	}
	if l.size == 0 || l.end <= l.size {
		t.Fatalf("%d bytes of records are in a file of %d zeros", l.end, l.size)
	}
	recovered, err := reopen(t, files.CrashClone(vfs.CrashCloneCfg{}), empty)
	if must(t, err); recovered.last != l.last {
		t.Fatalf("recovered up to record %d of %d", recovered.last, l.last)
	}
	must(t, l.Close())
}
