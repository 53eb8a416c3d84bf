package expr

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A Program evaluates a list of expressions. One goroutine at a time may use it.
//
// A row that CASE, COALESCE, AND or OR (from left to right) does not reach never raises an error,
// and neither does a row for which a function's argument is NULL.
type Program struct {
	root    *scope
	built   int // bytes of data that the calls of this run have made
	outputs []*slot
	results []*vector.Vector
}

// Compile prepares exprs for evaluation. What they have in common is computed once.
func Compile(exprs []*Expr, zone *datetime.Zone) (*Program, error) {
	p := &Program{outputs: make([]*slot, len(exprs)), results: make([]*vector.Vector, len(exprs))}
	p.root = newScope(nil, zone, &p.built)
	graph := graph{nodes: map[string]*node{}}
	for i, e := range exprs {
		n, err := graph.add(e)
		if err != nil {
			return nil, err
		}
		p.outputs[i] = p.root.place(n)
	}
	return p, nil
}

// Run returns a vector for each expression. They last until the next Run, may share memory with b,
// and must not be changed.
func (p *Program) Run(b *vector.Batch) ([]*vector.Vector, error) {
	for _, column := range p.root.columns {
		column.vector = b.Columns[column.index]
	}
	p.built = 0
	if err := p.root.run(b.Len); err != nil {
		return nil, err
	}
	for i, output := range p.outputs {
		p.results[i] = output.vector
	}
	return p.results, nil
}

// A slot is where a node's value for the current rows is found.
type slot struct{ vector *vector.Vector }

// A step fills its slot for n rows.
type step interface{ run(n int) error }

type columnSlot struct {
	slot
	index int
}

// A broadcast repeats a constant. It keeps the longest run of words that it has needed.
type broadcast struct {
	value *vector.Vector
	words []int64
	out   vector.Vector
}

func (s *broadcast) run(n int) error {
	if n > len(s.words) {
		s.words = slices.Repeat(s.value.Words[:1], max(n, 2*len(s.words)))
	}
	s.out.Kind, s.out.Words = s.value.Kind, s.words[:n]
	s.out.Borrow(s.value.Data)
	if s.value.IsNull(0) {
		s.out.Nulls = appendFull(s.out.Nulls[:0], n)
	}
	return nil
}

// appendFull makes an empty bitmap hold the first n rows.
func appendFull(b vector.Bitmap, n int) vector.Bitmap {
	for ; n > 0; n -= 64 {
		b = append(b, ^uint64(0)>>max(0, 64-n))
	}
	return b
}

// A relabel is a cast that changes nothing but the kind.
type relabel struct {
	arg *slot
	out vector.Vector
}

func (s *relabel) run(int) error {
	src := s.arg.vector
	s.out.Words, s.out.Nulls = src.Words, src.Nulls
	s.out.Borrow(src.Data)
	return nil
}

type callStep struct {
	function *kernel.Function
	args     []*slot
	call     kernel.Call
	repeats  *repeats // or nil
	built    *int     // the program's
}

func (s *callStep) run(n int) (err error) {
	for i, arg := range s.args {
		s.call.Args[i] = arg.vector
	}
	if s.repeats != nil && s.repeats.find(&s.call, n) {
		err = s.repeats.run(s.function, &s.call)
	} else {
		err = s.function.Run(&s.call, n)
	}
	*s.built += s.call.Out.OwnData()
	ceiling.EnforceSum("Computing these expressions", *s.built)
	return err
}
