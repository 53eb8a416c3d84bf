package operator

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A countWindow keeps the last Size rows of each key. It saves them with their places in their key's order.
type countWindow struct {
	kit.Stateless
	*plan.CountWindow
	keys   *keytable.Table
	recent [][]int32 // by key

	rows   *vector.Batch // in arrival order, some dead; the last column is the place
	live   int
	stored int // how many of rows earlier saves have seen

	ids              []int32
	places           vector.Vector
	numbered         vector.Batch
	chosen           []int32
	windowIDs        vector.Vector
	gathered, result vector.Batch
}

func newCountWindow(op *plan.CountWindow, input []vector.Kind) *countWindow {
	return &countWindow{
		CountWindow: op, keys: keytable.New(input[:op.Partition]), rows: vector.NewBatch(append(slices.Clone(input), vector.Int8)),
		places: vector.Vector{Kind: vector.Int8}, windowIDs: vector.Vector{Kind: vector.Int8},
	}
}

func (c *countWindow) placeColumn() []int64 { return c.rows.Columns[len(c.rows.Columns)-1].Words }

// store appends rows that have their place column, and returns each one's key.
func (c *countWindow) store(b *vector.Batch) []int32 {
	c.ids = c.keys.Insert(b.Columns[:c.Partition], b.Len, c.ids)
	c.recent = append(c.recent, make([][]int32, c.keys.Len()-len(c.recent))...)
	c.rows.AppendAll(&vector.Batch{Columns: b.Columns, Len: b.Len})
	return c.ids
}

func (c *countWindow) remember(key, row int32) {
	c.live++
	if c.recent[key] = append(c.recent[key], row); int64(len(c.recent[key])) > c.Size {
		c.recent[key], c.live = c.recent[key][1:], c.live-1
	}
}

func (c *countWindow) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	for _, weight := range b.Weights {
		if weight != 1 {
			return c.Push(0, b.Flattened(), out)
		}
	}
	clear(c.places.Resize(b.Len))
	first := c.rows.Len
	keys, places := c.store(kit.Widened(&c.numbered, b, &c.places)), c.placeColumn()
	for i, key := range keys {
		row := first + i
		if before := c.recent[key]; len(before) > 0 {
			places[row] = places[before[len(before)-1]] + 1
		}
		c.remember(key, int32(row))
		if start := places[row] + 1 - c.Size; start >= 0 && start%c.Slide == 0 {
			if err := c.addWindow(c.recent[key], start/c.Slide, out); err != nil {
				return err
			}
		}
	}
	defer c.compact()
	return c.flush(out)
}

func (c *countWindow) addWindow(rows []int32, id int64, out exec.Emitter) error {
	c.chosen = append(c.chosen, rows...)
	for range rows {
		c.windowIDs.AppendWord(id)
	}
	if len(c.chosen) < vector.BatchRows {
		return nil
	}
	return c.flush(out)
}

func (c *countWindow) flush(out exec.Emitter) error {
	c.gathered.Gather(&vector.Batch{Columns: c.rows.Columns[:len(c.rows.Columns)-1]}, c.chosen)
	err := out.Emit(kit.Widened(&c.result, &c.gathered, &c.windowIDs))
	c.chosen = c.chosen[:0]
	c.windowIDs.Reset()
	return err
}

// liveRows returns, in arrival order, those that are kept and not before the given one.
func (c *countWindow) liveRows(from int) (rows []int32) {
	c.gathered.Gather(&vector.Batch{Columns: c.rows.Columns[:c.Partition]}, vector.Identity(c.rows.Len)[from:])
	for i, key := range c.keys.Find(c.gathered.Columns, c.gathered.Len, nil) {
		if row := int32(from + i); row >= c.recent[key][0] {
			rows = append(rows, row)
		}
	}
	return rows
}

func (c *countWindow) compact() {
	if c.rows.Len <= 2*c.live+vector.BatchRows {
		return
	}
	kept, old := c.liveRows(0), c.rows
	stored, _ := slices.BinarySearch(kept, int32(c.stored))
	c.rows, c.live = vector.NewBatch(old.Kinds()), 0
	clear(c.recent)
	var part vector.Batch
	part.Gather(old, kept)
	c.restore(&part)
	c.stored = stored
}

func (c *countWindow) restore(b *vector.Batch) {
	first := c.rows.Len
	for i, key := range c.store(b) {
		c.remember(key, int32(first+i))
	}
	c.stored = c.rows.Len
}

func (c *countWindow) StateRows() int { return c.live }

func (c *countWindow) Save(whole bool, write func(int, *vector.Batch) error) error {
	if whole {
		c.stored = 0
	}
	var part vector.Batch
	for rows := range slices.Chunk(c.liveRows(c.stored), vector.BatchRows) {
		part.Gather(c.rows, rows)
		if err := write(0, &part); err != nil {
			return err
		}
	}
	c.stored = c.rows.Len
	return nil
}

func (c *countWindow) Load(_ int, b *vector.Batch) error {
	c.restore(b)
	return nil
}

func (*countWindow) Resume(int64) error { return nil }
