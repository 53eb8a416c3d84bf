package expr

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
)

const (
	repeatSlotBits = 12
	leastRepeats   = 4   // of a span, on average
	fewestRows     = 256 // among which to look for them
	repeatsPause   = 32  // how many batches are not looked at, after one that had too few
)

// repeats serves a call whose only varying argument is text. Rows that come from a dictionary, or from the
// small side of a join, share their spans, so the function need run only once for each.
type repeats struct {
	arg    int
	paused int

	slots  []uint16 // by a span's hash: its place in spans, plus one
	spans  []int64
	firsts []int32 // the first row of each
	picks  []int32 // each row's place in spans

	args    []vector.Vector
	results vector.Vector
}

// newRepeats returns nil for a call that would not gain.
func newRepeats(call *node, constants []*vector.Vector) *repeats {
	f, arg := call.function, slices.Index(constants, nil)
	if arg < 0 || slices.Contains(constants[arg+1:], nil) || !call.args[arg].Type.Kind.IsText() || f.Is(kernel.Cheap) || f.Is(kernel.Volatile) {
		return nil
	}
	return &repeats{arg: arg}
}

// find reports whether n rows have enough repeats.
func (r *repeats) find(c *kernel.Call, n int) bool {
	if r.paused = max(r.paused-1, 0); n < fewestRows || r.paused > 0 {
		return false
	}
	r.slots, r.spans, r.firsts = append(r.slots[:0], make([]uint16, 1<<repeatSlotBits)...), r.spans[:0], r.firsts[:0]
	r.picks = resize(r.picks, n)
	text, slots := c.Args[r.arg], r.slots
	for row, span := range text.Words[:n] {
		span |= -int64(text.Nulls.Bit(row)) // tells NULL from the empty text
		at := uint64(span) * 0x9e3779b97f4a7c15 >> (64 - repeatSlotBits)
		for slots[at] != 0 && r.spans[slots[at]-1] != span {
			at = (at + 1) % (1 << repeatSlotBits)
		}
		if slots[at] == 0 {
			if r.spans, r.firsts = append(r.spans, span), append(r.firsts, int32(row)); len(r.spans) > min(n/leastRepeats, len(slots)/2) {
				r.paused = repeatsPause
				return false
			}
			slots[at] = uint16(len(r.spans))
		}
		r.picks[row] = int32(slots[at] - 1)
	}
	return true
}

// run is f.Run, for rows in which find has found repeats.
func (r *repeats) run(f *kernel.Function, c *kernel.Call) error {
	r.args = slices.Grow(r.args[:0], len(c.Args))[:len(c.Args)]
	for i, arg := range c.Args {
		if arg.Len() > 1 { // a Listed constant has only one row
			r.args[i].Gather(arg, r.firsts)
			c.Args[i] = &r.args[i]
		}
	}
	c.Out, r.results = r.results, c.Out
	err := f.Run(c, len(r.firsts))
	if c.Out, r.results = r.results, c.Out; err == nil {
		c.Out.Gather(&r.results, r.picks)
	}
	return err
}
