package builtin

import "github.com/streamsql/streamsql/exec/expr/kernel"

// A period starts at the earlier of its bounds, or at the only one that is not NULL.
type period struct {
	start, end int64
	known      int // how many bounds are not NULL
}

func periodAt(c *kernel.Call, arg int) period {
	switch a, b := c.Int(arg), c.Int(arg+1); {
	case c.IsNull(arg) && c.IsNull(arg+1):
		return period{}
	case c.IsNull(arg):
		return period{start: b, known: 1}
	case c.IsNull(arg + 1):
		return period{start: a, known: 1}
	default:
		return period{min(a, b), max(a, b), 2}
	}
}

func overlaps(c *kernel.Call) bool {
	first, second := periodAt(c, 0), periodAt(c, 2)
	if second.start < first.start {
		first, second = second, first
	}
	if first.known == 2 && second.known > 0 && first.start < second.start && second.start < first.end {
		return true
	}
	if first.known < 2 || second.known < 2 {
		c.SetNull()
	}
	return first.start == second.start
}
