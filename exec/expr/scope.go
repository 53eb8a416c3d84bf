package expr

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A scope is the steps that run over one set of rows: at the root a whole batch, and below it the
// rows that reach one arm of a CASE, COALESCE, AND or OR.
type scope struct {
	parent  *scope
	zone    *datetime.Zone
	built   *int // the program's
	slots   map[*node]*slot
	steps   []step
	columns []*columnSlot // only at the root
	imports []*importSlot // only below it
}

// An importSlot holds a scope's rows of a value that its parent has.
type importSlot struct {
	slot
	source   *slot
	gathered vector.Vector
}

func newScope(parent *scope, zone *datetime.Zone, built *int) *scope {
	return &scope{parent: parent, zone: zone, built: built, slots: map[*node]*slot{}}
}

func (s *scope) run(n int) error {
	for _, step := range s.steps {
		if err := step.run(n); err != nil {
			return err
		}
	}
	return nil
}

// has reports whether an earlier step, here or further out, computes n.
func (s *scope) has(n *node) bool { return s != nil && (s.slots[n] != nil || s.parent.has(n)) }

// place returns the slot for n, and adds the steps that fill it unless they are there.
func (s *scope) place(n *node) *slot {
	if s.slots[n] == nil {
		s.slots[n] = s.newSlot(n)
	}
	return s.slots[n]
}

func (s *scope) newSlot(n *node) *slot {
	switch {
	case n.Op == OpColumn && s.parent == nil:
		column := &columnSlot{index: n.Index}
		s.columns = append(s.columns, column)
		return &column.slot
	case n.Op == OpColumn || n.Op != OpConstant && s.parent.has(n):
		imported := &importSlot{source: s.parent.place(n)}
		s.imports = append(s.imports, imported)
		return &imported.slot
	}
	step, out := s.newStep(n)
	out.Kind = n.Type.Kind
	s.steps = append(s.steps, step)
	return &slot{out}
}

func (s *scope) newStep(n *node) (step, *vector.Vector) {
	switch {
	case n.Op == OpConstant:
		step := &broadcast{value: n.Value}
		return step, &step.out
	case n.Op == OpParam:
		step := &variableStep{broadcast{value: n.Fixed()}}
		return step, &step.out
	case n.Op == OpAnd || n.Op == OpOr:
		step := &connectiveStep{arms: s.arms(n.args), neutral: vector.BoolWord(n.Op == OpAnd)}
		return step, &step.out
	case n.Op == OpCase:
		step := &caseStep{choice: choice{arms: s.arms(n.args)}}
		return step, &step.out
	case n.Op == OpCoalesce:
		step := &coalesceStep{choice: choice{arms: s.arms(n.args)}}
		return step, &step.out
	case n.function == builtin.Relabel:
		step := &relabel{arg: s.place(n.args[0])}
		return step, &step.out
	}
	step := s.newCall(n)
	return step, &step.call.Out
}

func (s *scope) newCall(n *node) *callStep {
	step := &callStep{function: n.function, args: make([]*slot, len(n.args)), built: s.built}
	step.call = kernel.Call{Zone: s.zone, Type: n.Type, Catalog: n.Catalog, Args: make([]*vector.Vector, len(n.args)), Constants: n.constantArgs()}
	step.repeats = newRepeats(n, step.call.Constants)
	for i, arg := range n.args {
		if i > 0 && arg.Op == OpConstant && n.function.Is(kernel.Listed) {
			step.args[i] = &slot{arg.Value}
		} else {
			step.args[i] = s.place(arg)
		}
	}
	return step
}

// arms places the arguments of a node that every row enters by the first.
func (s *scope) arms(nodes []*node) []arm {
	arms := make([]arm, len(nodes))
	for i, n := range nodes {
		if i == 0 || s.isFree(n) {
			arms[i] = arm{result: s.place(n)}
		} else {
			inner := newScope(s, s.zone, s.built)
			arms[i] = arm{result: inner.place(n), scope: inner}
		}
	}
	return arms
}

// isFree reports whether n is better computed for every row than for those that need it.
func (s *scope) isFree(n *node) bool {
	if s.has(n) {
		return true
	}
	if f := n.function; f != nil && (!f.Is(kernel.Cheap) || !n.isSafe(f)) {
		return false
	}
	return !slices.ContainsFunc(n.args, func(arg *node) bool { return !s.isFree(arg) })
}

// An arm is an argument that only some rows reach.
type arm struct {
	result *slot
	scope  *scope // nil if the arm is computed for every row anyway
}

// evaluate computes the arm for the chosen rows out of n. The value for rows[i] is row at[i] of v.
func (a arm) evaluate(rows []int32, n int) (v *vector.Vector, at []int32, err error) {
	if a.scope == nil {
		return a.result.vector, rows, nil
	}
	for _, imported := range a.scope.imports {
		imported.vector = imported.source.vector
		if len(rows) < n {
			imported.gathered.Gather(imported.vector, rows)
			imported.vector = &imported.gathered
		}
	}
	err = a.scope.run(len(rows))
	return a.result.vector, vector.Identity(len(rows)), err
}
