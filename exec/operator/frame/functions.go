package frame

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A scope says which rows decide a function's result.
type scope int

const (
	itsFrame scope = iota
	anOffset
	earlierRows
	earlierPeers
	earlierGroups
	thePartition
)

// functions carries out what package ranking lists.
var functions = map[string]struct {
	compute func(e *Evaluator, call *plan.OverCall, out *vector.Vector)
	scope   scope
}{
	"row_number":   {rowNumber, earlierRows},
	"rank":         {rank, earlierPeers},
	"dense_rank":   {denseRank, earlierGroups},
	"percent_rank": {percentRank, thePartition},
	"cume_dist":    {cumeDist, thePartition},
	"ntile":        {ntile, thePartition},
	"lag":          {shifted(-1), anOffset},
	"lead":         {shifted(1), anOffset},
	"first_value":  {nthValue, itsFrame},
	"nth_value":    {nthValue, itsFrame},
	"last_value":   {lastValue, itsFrame},
}

var (
	errNtile    = sqlerr.New(pgerrcode.InvalidArgumentForNtileFunction, "argument of ntile must be greater than zero")
	errNthValue = sqlerr.New(pgerrcode.InvalidArgumentForNthValueFunction, "argument of nth_value must be greater than zero")
)

// fill gives each row a result. It must stay small enough to inline, so that result is inlined too.
func fill[T any](parts []Part, out []T, result func(part *Part, row int32) T) {
	for i := range parts {
		for row := parts[i].Start; row < parts[i].End; row++ {
			out[row] = result(&parts[i], row)
		}
	}
}

func rowNumber(e *Evaluator, _ *plan.OverCall, out *vector.Vector) {
	fill(e.parts, out.Resize(e.rows.Len), func(part *Part, row int32) int64 {
		return part.Omitted.Rows + int64(row-part.Start) + 1
	})
}

func rank(e *Evaluator, _ *plan.OverCall, out *vector.Vector) {
	e.findPeers()
	fill(e.parts, out.Resize(e.rows.Len), func(part *Part, row int32) int64 {
		start, _ := e.peersOf(row)
		return part.Omitted.Rows + int64(start-part.Start) + 1
	})
}

func denseRank(e *Evaluator, _ *plan.OverCall, out *vector.Vector) {
	e.findPeers()
	fill(e.parts, out.Resize(e.rows.Len), func(part *Part, row int32) int64 {
		return part.Omitted.groups + int64(e.groupOf[row]-e.groupOf[part.Start]) + 1
	})
}

func percentRank(e *Evaluator, _ *plan.OverCall, out *vector.Vector) {
	e.findPeers()
	out.Resize(e.rows.Len)
	fill(e.parts, out.Floats(), func(part *Part, row int32) float64 {
		start, _ := e.peersOf(row)
		return float64(start-part.Start) / float64(max(part.End-part.Start-1, 1))
	})
}

func cumeDist(e *Evaluator, _ *plan.OverCall, out *vector.Vector) {
	e.findPeers()
	out.Resize(e.rows.Len)
	fill(e.parts, out.Floats(), func(part *Part, row int32) float64 {
		_, end := e.peersOf(row)
		return float64(end-part.Start) / float64(part.End-part.Start)
	})
}

// ntile, as in PostgreSQL, starts at a partition's first row whose argument is not NULL, and reads no other.
func ntile(e *Evaluator, call *plan.OverCall, out *vector.Vector) {
	buckets, words := e.rows.Columns[call.Columns[0]], out.Resize(e.rows.Len)
	for _, part := range e.parts {
		first := part.Start
		for ; first < part.End && buckets.IsNull(int(first)); first++ {
			out.SetNull(int(first))
		}
		for row := first; row < part.End; row++ {
			if n := buckets.Words[first]; n > 0 {
				words[row] = bucket(int64(row-first), int64(part.End-part.Start), n) + 1
			} else {
				words[row] = 0
				e.fail(row, errNtile)
			}
		}
	}
}

// bucket deals rows into buckets, the first of which take one more each if the division is not even.
func bucket(row, rows, buckets int64) int64 {
	size, larger := rows/buckets, rows%buckets
	if row < larger*(size+1) {
		return row / (size + 1)
	}
	return (row - larger) / size
}

// Sources that are no row.
const (
	giveNull    = -1
	giveDefault = -2
)

func shifted(direction int64) func(*Evaluator, *plan.OverCall, *vector.Vector) {
	return func(e *Evaluator, call *plan.OverCall, out *vector.Vector) {
		e.sources = e.perRow(e.sources)
		fill(e.parts, e.sources, func(part *Part, row int32) int32 {
			offset, known := countAt(e.rows, call, row)
			switch source := int64(row) + direction*offset; {
			case !known:
				return giveNull
			case source < int64(part.Start) || source >= int64(part.End):
				return giveDefault
			default:
				return int32(source)
			}
		})
		e.pick(call, out)
	}
}

// countAt returns a call's second argument, which is 1 if it has none, and whether it is not NULL.
func countAt(rows *vector.Batch, call *plan.OverCall, row int32) (n int64, known bool) {
	if len(call.Columns) < 2 {
		return 1, true
	}
	counts := rows.Columns[call.Columns[1]]
	return counts.Words[row], !counts.IsNull(int(row))
}

func nthValue(e *Evaluator, call *plan.OverCall, out *vector.Vector) {
	runs := e.frames(&call.Frame)
	e.sources = e.perRow(e.sources)
	for row := range int32(e.rows.Len) {
		e.sources[row] = giveNull
		n, known := countAt(e.rows, call, row)
		if known && n <= 0 {
			e.fail(row, errNthValue)
		}
		for _, r := range runs {
			size := int64(r.end[row] - r.start[row])
			if n > 0 && n <= size {
				e.sources[row] = r.start[row] + int32(n) - 1
			}
			n -= size
		}
	}
	e.pick(call, out)
}

func lastValue(e *Evaluator, call *plan.OverCall, out *vector.Vector) {
	runs := e.frames(&call.Frame)
	e.sources = e.perRow(e.sources)
	for row := range e.sources {
		e.sources[row] = giveNull
		for _, r := range runs {
			if r.start[row] < r.end[row] {
				e.sources[row] = r.end[row] - 1
			}
		}
	}
	e.pick(call, out)
}

// pick gives each row the call's first argument in its source row.
func (e *Evaluator) pick(call *plan.OverCall, out *vector.Vector) {
	values, words := e.rows.Columns[call.Columns[0]], out.Resize(e.rows.Len)
	out.Borrow(values.Data)
	for row, source := range e.sources {
		switch {
		case source >= 0 && !values.IsNull(int(source)):
			words[row] = values.Words[source]
		case source == giveDefault && len(call.Columns) > 2 && !e.rows.Columns[call.Columns[2]].IsNull(row):
			words[row] = out.Store(e.rows.Columns[call.Columns[2]], row)
		default:
			out.SetNull(row)
		}
	}
}
