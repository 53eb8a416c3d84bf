package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

const smallDiskBytes = 48 << 20

// A smallDisk is a file system in memory that can fill, and that another program shares.
type smallDisk struct {
	vfs.FS
	others atomic.Int64
	ranDry atomic.Bool
	linked sync.Map // the paths whose bytes count under another name
}

func (d *smallDisk) Link(old, path string) error {
	d.linked.Store(old, true)
	return d.FS.Link(old, path)
}

func (d *smallDisk) used(path string) (bytes int64) {
	if _, linked := d.linked.Load(path); linked {
		return 0
	}
	if info, err := d.Stat(path); err == nil && !info.IsDir() {
		return info.Size()
	}
	names, _ := d.List(path) // it may have just been removed
	for _, name := range names {
		bytes += d.used(d.PathJoin(path, name))
	}
	return bytes
}

func (d *smallDisk) free() int64 { return max(0, smallDiskBytes-d.others.Load()-d.used("data")) }

func (d *smallDisk) GetDiskUsage(string) (vfs.DiskUsage, error) {
	return vfs.DiskUsage{TotalBytes: smallDiskBytes, AvailBytes: uint64(d.free())}, nil
}

func (d *smallDisk) Create(path string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := d.FS.Create(path, category)
	return smallFile{file, d}, err
}

func (d *smallDisk) take(bytes int) error {
	if d.free() >= int64(bytes) {
		return nil
	}
	d.ranDry.Store(true)
	return syscall.ENOSPC
}

type smallFile struct {
	vfs.File
	disk *smallDisk
}

func (f smallFile) Write(p []byte) (int, error) {
	if err := f.disk.take(len(p)); err != nil {
		return 0, err
	}
	return f.File.Write(p)
}

func (f smallFile) WriteAt(p []byte, offset int64) (int, error) {
	if err := f.disk.take(len(p)); err != nil {
		return 0, err
	}
	return f.File.WriteAt(p, offset)
}

// stateOf commits one statement, and returns its SQLSTATE, or nothing if it succeeds.
func (r *rig) stateOf(sql string) string {
	statements, err := r.session.Parse(sql)
	r.must(err)
	_, err = r.session.Execute(r.tb.Context(), statements[0], nil, new(collector))
	if err = errors.Join(err, r.session.Sync(r.tb.Context(), new(collector))); err != nil {
		return sqlerr.From(err).Code
	}
	return ""
}

func (r *rig) eventually(what string, holds func() bool) {
	r.tb.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.tb.Fatalf("it never happened that %s", what)
		}
	}
}

func TestFullDiskLosesNothingAndNeedsNoRestart(t *testing.T) {
	r, disk := &rig{tb: t}, &smallDisk{FS: vfs.NewMem()}
	store, err := storage.OpenOn(disk, "data", 16<<20)
	r.must(err)
	r.engine, err = OpenStore(store, Config{Workers: 2, CheckpointInterval: time.Hour})
	r.must(err)
	r.session, err = r.engine.NewSession(nil)
	r.must(err)
	defer r.stop()
	defer disk.others.Store(0)
	rows := func(n int) string {
		return fmt.Sprintf("SELECT repeat(md5(i::text), 8) AS s FROM generate_series(1, %d) i", n)
	}
	expect := func(sql string, want ...string) {
		t.Helper()
		if got := r.run(sql); !slices.Equal(got, want) {
			t.Fatalf("%s: %q, want %q", sql, got, want)
		}
	}
	refused := func(sql string) {
		t.Helper()
		if code := r.stateOf(sql); code != pgerrcode.DiskFull {
			t.Fatalf("%s: %s", sql, cmp.Or(code, "it was not refused"))
		}
	}
	r.run(`CREATE TABLE t (n int); CREATE TABLE bulk (s text);
		CREATE MATERIALIZED VIEW wide AS SELECT repeat(md5(i::text), 8) AS s FROM t, generate_series(1, n) i; INSERT INTO t VALUES (1)`)

	refused("INSERT INTO bulk " + rows(1_000_000))
	r.eventually("a refused statement's space came back", func() bool { return disk.free() > smallDiskBytes*3/4 })
	refused("SELECT s FROM (" + rows(1_000_000) + ") ORDER BY s OFFSET 999999")
	r.eventually("a refused sort's space came back", func() bool { return disk.free() > smallDiskBytes*3/4 })
	r.run("INSERT INTO bulk " + rows(60_000))

	disk.others.Store(disk.free() - smallDiskBytes/4 - 1<<20) // just above the floor
	r.run("INSERT INTO t VALUES (50000)")
	refused("SELECT count(*) FROM wide")
	refused("INSERT INTO t VALUES (2)")
	expect("SELECT count(*) FROM bulk", "60000")
	r.run("DROP TABLE bulk")
	r.eventually("the view went on", func() bool { return r.stateOf("SELECT count(*) FROM wide") == "" })
	r.eventually("writes resumed", func() bool { return r.stateOf("INSERT INTO t VALUES (3)") == "" })
	if disk.ranDry.Load() {
		t.Error("the engine itself ran the disk dry")
	}

	disk.others.Store(smallDiskBytes)
	go func() {
		for !disk.ranDry.Load() {
			time.Sleep(time.Millisecond)
		}
		disk.others.Store(0)
	}()
	r.run("CREATE TABLE later (n int)") // its journal record waits
	r.eventually("writes resumed", func() bool { return r.stateOf("INSERT INTO t VALUES (4)") == "" })
	expect("SELECT count(*), sum(n) FROM t", "4 50008")
	expect("SELECT count(*) FROM wide", "50008")
}
