package source

import (
	"slices"
	"testing"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
)

func TestTheInputThatEndsSoonestIsReadFirst(t *testing.T) {
	var cursors []*Cursor
	for node, p := range []exec.Partition{{End: 10, Open: true}, {End: 5000}, {End: 10}} {
		c := NewCursor(node, new(catalog.Object), new(plan.Scan))
		if err := c.Apply(&News{Stride: 10, Changed: []listed{{Partition: p}}}); err != nil {
			t.Fatal(err)
		}
		cursors = append(cursors, c)
	}
	planned, err := planRound(cursors, time.Time{})
	var nodes []int
	for _, m := range planned {
		nodes = append(nodes, m.lane.cursor.Node)
	}
	if want := []int{2, 1}; err != nil || !slices.Equal(nodes, want) {
		t.Errorf("got %v and %v, want %v", nodes, err, want)
	}
}
