package storage

import (
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/vector"
)

func TestStagedRowsSurviveAPowerCutInPacks(t *testing.T) {
	const batches = 400
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	disk := vfs.NewCrashableMem()
	s, err := OpenOn(disk, "data", memory.Least)
	check(err)
	defer s.Close()
	w, b := s.NewWriter(2, 0), vector.NewBatch([]vector.Kind{vector.Int8, vector.Int8})
	for i := range batches {
		b.Len = vector.BatchRows
		for row := range b.Columns[0].Resize(b.Len) {
			b.Columns[0].Words[row] = int64(i*b.Len + row)
		}
		b.Columns[1] = b.Columns[0]
		check(w.Write(b))
	}
	segments, entry := w.Take(), Entry{Epoch: 2}
	check(s.Stage(segments))
	for _, segment := range segments {
		entry.Additions = append(entry.Additions, Addition{Segment: segment})
	}
	_, err = s.Journal(entry)
	check(err)

	recovered, err := OpenOn(disk.CrashClone(vfs.CrashCloneCfg{}), "data", memory.Least)
	check(err)
	defer recovered.Close()
	var next int64
	check(recovered.Replay(1, func(entry Entry) error {
		if entry.Additions[0].Segment.block.pack == nil {
			t.Error("the rows are not in a pack")
		}
		for _, a := range entry.Additions {
			rows, err := Piece{segment: a.Segment, end: a.Segment.Rows}.ReadColumns([]int{1})
			check(err)
			whole, err := a.Segment.Read()
			if check(err); !slices.Equal(whole.Columns[0].Words, rows.Columns[1].Words) {
				t.Fatal("a column that is read alone has other rows")
			}
			for _, word := range rows.Columns[1].Words {
				if next++; word != next-1 {
					t.Fatalf("row %d has %d", next-1, word)
				}
			}
		}
		return nil
	}))
	if next != batches*vector.BatchRows {
		t.Errorf("%d rows came back", next)
	}
}
