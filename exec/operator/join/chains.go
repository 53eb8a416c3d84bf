package join

import (
	"slices"

	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/vector"
)

// chainedRows are weighted rows that can be listed by key, in the order in which they came.
// A row's last column is the number of its key. One whose weight is zero is dead, and in no chain.
type chainedRows struct {
	rowStore
	// netted says that identical rows are one, so that a retraction finds its row without walking a chain.
	netted bool
	// asSet makes a live row count once, whatever its weight.
	asSet bool

	chains         []chain // by key
	next, previous []int32 // only netted rows need to be unlinked, and have a previous
	weights        []int64 // empty while all are 1
	live           int

	ids []int32
	// flips says, if netted, which rows of the last apply came to life (1) or died (-1).
	flips []int64
}

// A chain has the numbers of its ends plus one, so that the zero chain is empty.
type chain struct{ first, last int32 }

func newChainedRows(kinds []vector.Kind, netted bool) chainedRows {
	if netted {
		return chainedRows{rowStore: rowSet{keytable.NewExact(kinds)}, netted: true}
	}
	return chainedRows{rowStore: &rowLog{kinds: kinds}}
}

// keyNumbers returns the last column of rows that are, or could be, chained.
func keyNumbers(b *vector.Batch) []int64 { return b.Columns[len(b.Columns)-1].Words }

// first returns the first row of a key, which may be absent, or noRow.
func (c *chainedRows) first(key int64) int32 {
	if uint64(key) >= uint64(len(c.chains)) {
		return noRow
	}
	return c.chains[key].first - 1
}

func (c *chainedRows) weight(id int32) int64 {
	if len(c.weights) == 0 {
		return 1
	}
	return c.weights[id]
}

// weighted says whether a live row may count other than once.
func (c *chainedRows) weighted() bool { return len(c.weights) > 0 && !c.asSet }

// multiplicity is how many times a live row counts.
func (c *chainedRows) multiplicity(id int32) int64 {
	if c.weighted() {
		return c.weights[id]
	}
	return 1
}

// apply takes in changes, whose keys are numbered below keys, and returns the numbers of their rows.
func (c *chainedRows) apply(b *vector.Batch, keys int) []int32 {
	known := c.len()
	c.ids = c.add(b, c.ids)
	c.chains, c.next = kit.Lengthened(c.chains, keys), kit.Lengthened(c.next, c.len())
	if c.netted {
		c.previous = kit.Lengthened(c.previous, c.len())
	} else if len(b.Weights)+len(c.weights) == 0 {
		for row, key := range keyNumbers(b) {
			c.link(c.ids[row], key)
		}
		return c.ids
	}
	if len(c.weights) == 0 {
		c.weights = slices.Repeat([]int64{1}, known)
	}
	c.weights = kit.Lengthened(c.weights, c.len())
	c.reweigh(b)
	return c.ids
}

func (c *chainedRows) reweigh(b *vector.Batch) {
	c.flips = kit.Lengthened(c.flips[:0], b.Len)
	for row, key := range keyNumbers(b) {
		id := c.ids[row]
		before := c.weights[id]
		c.weights[id] += b.Weight(row)
		c.flips[row] = vector.BoolWord(c.weights[id] != 0) - vector.BoolWord(before != 0)
		switch c.flips[row] {
		case 1:
			c.link(id, key)
		case -1:
			c.unlink(id, key)
		}
	}
}

func (c *chainedRows) link(id int32, key int64) {
	ends := &c.chains[key]
	if ends.last == 0 {
		ends.first = id + 1
	} else {
		c.next[ends.last-1] = id
	}
	if c.netted {
		c.previous[id] = ends.last - 1
	}
	c.next[id], ends.last = noRow, id+1
	c.live++
}

func (c *chainedRows) unlink(id int32, key int64) {
	previous, next := c.previous[id], c.next[id]
	if previous == noRow {
		c.chains[key].first = next + 1
	} else {
		c.next[previous] = next
	}
	if next == noRow {
		c.chains[key].last = previous + 1
	} else {
		c.previous[next] = previous
	}
	c.live--
}
