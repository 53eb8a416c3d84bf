package expr

import (
	"slices"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// Variables let one plan serve many executions. They stand where a plan for one would have constants: for the
// parameters, now(), and whatever Fold would compute from those.
type Variables struct {
	params  []*Expr
	now     *Expr
	derived []*Expr
	// dependents run once all have their values.
	dependents []func()
	count      int
	missed     bool
}

// A Variable is the one row of an OpParam in the execution at hand.
type Variable struct {
	Value   vector.Vector
	owner   *Variables
	formula *Expr // a call of constants and earlier variables
}

// NewVariables returns those of a statement whose arguments will be of the given kinds.
func NewVariables(params []vector.Kind) *Variables {
	v := new(Variables)
	for _, kind := range params {
		v.params = append(v.params, v.add(kind.Type(), nil))
	}
	return v
}

func (v *Variables) add(t vector.Type, formula *Expr) *Expr {
	v.count++
	return &Expr{Op: OpParam, Type: t, Index: v.count - 1, Variable: &Variable{owner: v, formula: formula}}
}

// Param returns the parameter numbered index, from 0.
func (v *Variables) Param(index int) *Expr { return new(*v.params[index]) }

func (v *Variables) clock() *Expr {
	if v.now == nil {
		v.now = v.add(vector.TimestampTZ.Type(), nil)
		v.now.Variable.Value = vector.Vector{Kind: vector.TimestampTZ, Words: make([]int64, 1)}
	}
	return new(*v.now)
}

func (v *Variables) derive(call *Expr) *Expr {
	i := slices.IndexFunc(v.derived, func(e *Expr) bool { return Equal(e.Variable.formula, call) })
	if i < 0 {
		i, v.derived = len(v.derived), append(v.derived, v.add(call.Type, call))
	}
	return new(*v.derived[i]).at(call.Pos)
}

// Then has each Assign end by calling refresh.
func (v *Variables) Then(refresh func()) { v.dependents = append(v.dependents, refresh) }

// IsEmpty reports whether the plan has no variable.
func (v *Variables) IsEmpty() bool { return v.count == 0 }

// Miss notes that the plan needed a value, to be right or to be as good as one made for it. v may be nil.
func (v *Variables) Miss() {
	if v != nil {
		v.missed = true
	}
}

// Missed reports whether Miss has been called, so that the plan must not be used.
func (v *Variables) Missed() bool { return v.missed }

// MissValue calls Miss if e is a variable.
func (e *Expr) MissValue() {
	if e.Variable != nil {
		e.Variable.owner.Miss()
	}
}

// Fixed returns where the one row of a constant or variable is, and otherwise nil.
func (e *Expr) Fixed() *vector.Vector {
	if e.Variable != nil {
		return &e.Variable.Value
	}
	return e.Value
}

// Assign gives the variables their values. If one cannot have any it returns false: only a plan for these
// arguments can tell whether that is an error.
func (v *Variables) Assign(args []*vector.Vector, now int64, zone *datetime.Zone) bool {
	if !slices.EqualFunc(args, v.params, func(arg *vector.Vector, e *Expr) bool { return arg.Kind == e.Type.Kind }) {
		return false
	}
	for i, arg := range args {
		v.params[i].Variable.Value = *arg
	}
	if v.now != nil {
		v.now.Variable.Value.Words[0] = now
	}
	for _, e := range v.derived {
		folded, err := Fold(e.Variable.formula.Rewrite(asConstant), zone)
		if err != nil {
			return false
		}
		e.Variable.Value = *folded.Value
	}
	for _, refresh := range v.dependents {
		refresh()
	}
	return true
}

func asConstant(e *Expr) *Expr {
	if e.Variable == nil {
		return nil
	}
	return &Expr{Op: OpConstant, Type: e.Type, Value: &e.Variable.Value}
}

// A variableStep repeats a variable.
type variableStep struct{ broadcast }

func (s *variableStep) run(n int) error {
	s.words = slices.Grow(s.words[:0], n)[:n]
	for i := range s.words {
		s.words[i] = s.value.Words[0]
	}
	s.out.Nulls = s.out.Nulls[:0]
	return s.broadcast.run(n)
}
