package fuzz

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

const smallBudget = 1 << 20

func numbers(n int) *vector.Batch {
	b := vector.NewBatch([]vector.Kind{vector.Text, vector.Int8})
	for ; b.Len < n; b.Len++ {
		b.Columns[0].AppendString(fmt.Sprint(b.Len))
		b.Columns[1].AppendWord(int64(b.Len))
	}
	return b
}

// FuzzStoredRows checks the form that blocks, pages and journal records share, as if their checksums had held.
func FuzzStoredRows(f *testing.F) {
	b := numbers(2)
	f.Add(b.Encode(nil))
	b.Weights, b.Met = []int64{1, -1}, []int64{0, 0}
	b.Columns[0].SetNull(1)
	f.Add(b.Encode(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		b, rest, err := vector.DecodeBatch(append(make([]byte, 0, len(data)+16), data...))
		if notInternal(t, err); err != nil {
			return
		}
		if size := len(b.Encode(nil)); size != len(data)-len(rest) || b.Len < 0 {
			t.Fatalf("%d bytes decode as %d rows of %d bytes", len(data)-len(rest), b.Len, size)
		}
		for _, list := range [][]int64{b.Weights, b.Met} {
			if len(list) != 0 && len(list) != b.Len {
				t.Fatalf("%d rows have a list of %d", b.Len, len(list))
			}
		}
	})
}

// storedDirectory has a block, a pack and a run in a checkpoint, and three journal records after it.
func storedDirectory(f *testing.F) *vfs.MemFS {
	disk := vfs.NewCrashableMem()
	s, err := storage.OpenOn(disk, "d", smallBudget)
	must(f, err)
	c, rows := storage.NewCheckpoint(2), numbers(1000)
	c.Lists["block"] = []*storage.Segment{storage.NewSegment(numbers(100), 2, 0)}
	for range 300 { // small ones, because Pebble searches a damaged block for a flipped bit, in quadratic time
		c.Lists["pack"] = append(c.Lists["pack"], storage.NewSegment(numbers(50), 2, 0))
	}
	c.Runs["run"], err = s.WriteRuns(true, func(w *storage.RunWriter) error { return w.Write(rows, vector.Identity(rows.Len)) })
	must(f, err)
	for epoch := storage.Epoch(2); epoch <= 5; epoch++ {
		_, err := s.Journal(storage.Entry{Epoch: epoch, Additions: []storage.Addition{{Segment: storage.NewSegment(numbers(3), epoch, 0)}}})
		if must(f, err); epoch == c.Epoch {
			must(f, s.Save(0, c))
			must(f, s.TruncateJournal(epoch))
		}
	}
	must(f, s.Close())
	return disk
}

// readDirectory returns a checksum of each part, in order.
func readDirectory(disk vfs.FS) (sums []uint32, err error) {
	s, err := storage.OpenOn(disk, "d", smallBudget)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	add := func(b *vector.Batch, _ []int32) { sums = append(sums, crc32.ChecksumIEEE(b.Encode(nil))) }
	c := s.Saved(0)
	if c == nil {
		c = storage.NewCheckpoint(1)
	}
	segments := slices.Concat(c.Lists["block"], c.Lists["pack"])
	if err := s.Replay(c.Epoch, func(e storage.Entry) error { segments = append(segments, e.Additions[0].Segment); return nil }); err != nil {
		return nil, err
	}
	for _, run := range c.Runs["run"] {
		if err := run.Find([]int64{7, 900}, func(b *vector.Batch, rows []int32) error { add(b, rows); return nil }); err != nil {
			return nil, err
		}
		if _, err := run.NewReader().Read(1<<30, add); err != nil {
			return nil, err
		}
	}
	for _, segment := range segments {
		b, err := segment.Read()
		if err != nil {
			return nil, err
		}
		add(b, nil)
	}
	return sums, nil
}

// FuzzDamagedDirectory changes bytes in one file. What is read must be what was written, or else XX001.
func FuzzDamagedDirectory(f *testing.F) {
	whole := storedDirectory(f)
	clone := func() vfs.FS { return whole.CrashClone(vfs.CrashCloneCfg{}) }
	want, err := readDirectory(clone())
	must(f, err)
	paths := filesWithData(f, whole)
	for i := range paths {
		for _, offset := range []int32{5, 200, -300, -20} {
			f.Add(uint8(i), offset, []byte{0x41})
		}
	}
	f.Fuzz(func(t *testing.T, file uint8, offset int32, mask []byte) {
		disk, path := clone(), paths[int(file)%len(paths)]
		data := readFile(t, disk, path)
		at := (int(offset)%len(data) + len(data)) % len(data)
		for i := 0; i < min(len(mask), len(data)-at, 32); i++ {
			data[at+i] ^= mask[i]
		}
		damaged, err := disk.Create(path, vfs.WriteCategoryUnspecified)
		must(t, err)
		_, err = io.Copy(damaged, bytes.NewReader(data))
		must(t, err)
		must(t, damaged.Close())
		switch got, err := readDirectory(disk); {
		case err != nil && sqlerr.From(err).Code != pgerrcode.DataCorrupted:
			t.Fatalf("%s at %d: %s %v", path, at, sqlerr.From(err).Code, err)
		case err == nil && !slices.Equal(got, want):
			t.Fatalf("%s at %d: read %v, not %v", path, at, got, want)
		}
	})
}

func filesWithData(f *testing.F, disk vfs.FS) (paths []string) {
	for _, dir := range []string{"d/data", "d/journal"} {
		names, err := disk.List(dir)
		must(f, err)
		for _, name := range slices.Sorted(slices.Values(names)) {
			if path := disk.PathJoin(dir, name); len(readFile(f, disk, path)) > 0 {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func readFile(tb testing.TB, disk vfs.FS, path string) []byte {
	file, err := disk.Open(path)
	must(tb, err)
	defer file.Close()
	data, err := io.ReadAll(file)
	must(tb, err)
	return data
}
