package relation

import "github.com/streamsql/streamsql/vector"

// recentChanges are too few to be worth a run.
type recentChanges struct {
	bytes    int64
	rows     *vector.Batch
	latest   map[int64]int32 // the last row at each place, plus one
	previous []int32         // the row before each at its place, likewise
}

func (c *recentChanges) add(b *vector.Batch, places []int64) {
	if c.rows == nil {
		c.rows, c.latest = vector.NewBatch(b.Kinds()), map[int64]int32{}
	}
	c.rows.AppendAll(b)
	for _, place := range places {
		c.previous = append(c.previous, c.latest[place])
		c.latest[place] = int32(len(c.previous))
	}
}

func (c *recentChanges) at(places []int64) *vector.Batch {
	var rows []int32
	for _, place := range places {
		for row := c.latest[place]; row != 0; row = c.previous[row-1] {
			rows = append(rows, row-1)
		}
	}
	found := new(vector.Batch)
	if len(rows) > 0 {
		found.Gather(c.rows, rows)
	}
	return found
}
