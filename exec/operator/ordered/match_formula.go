package ordered

import (
	"slices"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/match"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A formula evaluates expressions over a list of matches. It computes nothing for a row that none of them reads.
type formula struct {
	readers []*matchReader
	program *expr.Program
	values  vector.Batch // a column for each reader
}

// A matchReader computes a plan.MatchRead.
type matchReader struct {
	plan.MatchRead
	args *expr.Program
	// ids has the stored rows that each match reads, and ends where those of each match end.
	ids  []int32
	ends []int

	accumulator aggregate.Accumulator
	held        []int32 // the rows in it, if it last had one match: the next is often that one and a row more
	groups      []int32
	places      vector.Vector
	operands    []*vector.Vector

	rows  vector.Batch
	value *vector.Vector
}

func newFormula(env *kit.Env, f plan.Formula) (_ *formula, err error) {
	result := new(formula)
	for _, read := range f.Reads {
		r := &matchReader{MatchRead: read, places: vector.Vector{Kind: vector.Int8}}
		if r.args, err = expr.Compile(read.Args, env.Zone); err != nil {
			return nil, err
		}
		if read.Aggregate != nil {
			r.accumulator, r.value = read.Aggregate.New(), vector.New(read.Aggregate.ResultKind())
		} else {
			r.value = vector.New(read.Args[0].Type.Kind)
		}
		result.readers, result.values.Columns = append(result.readers, r), append(result.values.Columns, r.value)
	}
	result.program, err = expr.Compile(f.Exprs, env.Zone)
	return result, err
}

// reset empties the list.
func (f *formula) reset() {
	for _, r := range f.readers {
		r.ids, r.ends = r.ids[:0], r.ends[:0]
	}
}

// forget must follow any renumbering of the stored rows.
func (f *formula) forget() {
	for _, r := range f.readers {
		r.held = r.held[:0]
	}
}

// add lists a match in a partition that has the given rows from the position first on.
func (f *formula) add(m *match.Match, ids []int32, first int) {
	for _, r := range f.readers {
		switch count := m.Count(r.Variable); {
		case r.Aggregate != nil:
			for i := range count {
				r.ids = append(r.ids, ids[m.Position(r.Variable, i)-first])
			}
			r.ends = append(r.ends, len(r.ids))
		case r.Offset >= count:
			r.pick(ids, -1)
		case r.First:
			r.pick(ids, m.Position(r.Variable, r.Offset)-first)
		default:
			r.pick(ids, m.Position(r.Variable, count-1-r.Offset)-first)
		}
	}
}

// pick lists the row that is Back before the i-th, if there is one.
func (r *matchReader) pick(ids []int32, i int) {
	if i >= r.Back {
		r.ids = append(r.ids, ids[i-r.Back])
	}
	r.ends = append(r.ends, len(r.ids))
}

// evaluate returns the expressions' values for the listed matches from first to before end.
func (f *formula) evaluate(stored *vector.Batch, first, end int) ([]*vector.Vector, error) {
	for _, r := range f.readers {
		start, read := 0, r.readRows
		if first > 0 {
			start = r.ends[first-1]
		}
		if r.Aggregate != nil {
			read = r.aggregate
		}
		if err := read(stored, start, r.ends[first:end]); err != nil {
			return nil, err
		}
	}
	f.values.Len = end - first
	return f.program.Run(&f.values)
}

func (r *matchReader) compute(stored *vector.Batch, ids []int32) ([]*vector.Vector, error) {
	r.rows.Gather(stored, ids)
	return r.args.Run(&r.rows)
}

func (r *matchReader) readRows(stored *vector.Batch, start int, ends []int) error {
	ids := r.ids[start:ends[len(ends)-1]]
	values, places := stored.Columns, ids
	if arg := r.Args[0]; arg.Op == expr.OpColumn {
		values = values[arg.Index:]
	} else if len(ids) > 0 {
		var err error
		if values, err = r.compute(stored, ids); err != nil {
			return err
		}
		places = vector.Identity(len(ids))
	}
	if len(ids) == len(ends) {
		r.value.Gather(values[0], places)
		return nil
	}
	r.value.Reset()
	for _, end := range ends {
		if end == start {
			r.value.AppendNull()
			continue
		}
		r.value.AppendRow(values[0], int(places[0]))
		start, places = end, places[1:]
	}
	return nil
}

func (r *matchReader) aggregate(stored *vector.Batch, start int, ends []int) error {
	ids, known := r.ids[start:ends[len(ends)-1]], len(r.held)
	if len(ends) > 1 || known == 0 || known > len(ids) || !slices.Equal(r.held, ids[:known]) {
		known, r.held = 0, r.held[:0]
		r.accumulator.Resize(0)
		r.accumulator.Resize(len(ends))
	}
	r.groups = r.groups[:0]
	r.places.Reset()
	for group, end := range ends {
		for place := known; place < end-start; place++ {
			r.groups = append(r.groups, int32(group))
			r.places.AppendWord(int64(place))
		}
		start = end
	}
	if len(r.groups) > 0 {
		args, err := r.compute(stored, ids[known:])
		if err != nil {
			return err
		}
		r.operands = append(append(r.operands[:0], args...), &r.places)
		r.accumulator.Add(r.groups, r.operands[:len(r.Aggregate.Args)+len(r.Aggregate.OrderKinds)], nil)
	}
	if len(ends) == 1 {
		r.held = append(r.held, ids[known:]...)
	}
	return r.accumulator.Result(vector.Identity(len(ends)), r.value)
}

// recallOf returns what a read that is not local needs of the match so far.
func recallOf(read plan.MatchRead) match.Recall {
	recall := match.Recall{Variable: read.Variable}
	switch {
	case read.Aggregate != nil:
		recall.Count, recall.All = true, len(read.Args) > 0
	case read.First:
		recall.First = read.Offset + 1
	default:
		recall.Last = read.Offset + 1
	}
	return recall
}
