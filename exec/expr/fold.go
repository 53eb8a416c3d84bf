package expr

import (
	"cmp"
	"slices"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/vector/datetime"
)

// Fold computes what depends on no row, as PostgreSQL's planner does. An arm of CASE, COALESCE, AND
// or OR that a constant makes dead is dropped unevaluated; any other error is raised.
func Fold(e *Expr, zone *datetime.Zone) (*Expr, error) {
	switch e.Op {
	case OpCall, OpCast:
		return foldCall(e, zone)
	case OpAnd, OpOr:
		return foldConnective(e, zone)
	case OpCase:
		return foldCase(e, zone)
	case OpCoalesce:
		return foldCoalesce(e, zone)
	}
	return e, nil
}

// A Folder folds expressions whose values will be kept together, and refuses more of those than memory allows.
type Folder struct{ bytes int }

// Fold is the function of that name.
func (f *Folder) Fold(e *Expr, zone *datetime.Zone) (*Expr, error) {
	folded, err := Fold(e, zone)
	if err == nil && folded != e && folded.Op == OpConstant {
		f.bytes += len(folded.Value.Data)
		ceiling.EnforceSum("Computing these constants", f.bytes)
	}
	return folded, err
}

func foldCall(original *Expr, zone *datetime.Zone) (*Expr, error) {
	e, fixed := original, 0
	var variable *Variable
	var folder Folder
	for i, arg := range original.Args {
		arg, err := folder.Fold(arg, zone)
		if err != nil {
			return nil, err
		}
		if arg.Fixed() != nil {
			fixed, variable = fixed+1, cmp.Or(variable, arg.Variable)
		}
		e = original.withArg(e, i, arg)
	}
	f := e.function()
	switch {
	case f == nil:
		return nil, errNoKernel(e)
	case !f.Is(kernel.SeesNulls) && slices.ContainsFunc(e.Args, (*Expr).isNull):
		return Null(e.Type).at(e.Pos), nil
	case e.Name == builtin.NullIf && slices.ContainsFunc(e.Args, (*Expr).isNull):
		return e.Args[0], nil
	case fixed < len(e.Args) || f.Is(kernel.Volatile):
		return e, nil
	case variable != nil:
		return variable.owner.derive(e), nil
	}
	values := e.constantArgs()
	call := kernel.Call{Zone: zone, Type: e.Type, Catalog: e.Catalog, Args: values, Constants: values}
	if err := f.Run(&call, 1); err != nil {
		return nil, err
	}
	value := call.Out // a pointer into the call would keep its arguments alive
	return &Expr{Op: OpConstant, Type: e.Type, Value: &value, Pos: e.Pos}, nil
}

func foldConnective(e *Expr, zone *datetime.Zone) (*Expr, error) {
	decisive := e.Op == OpOr
	var live, null []*Expr
	for _, arg := range e.Args {
		switch arg, err := Fold(arg, zone); {
		case err != nil:
			return nil, err
		case arg.isBool(decisive):
			return arg, nil
		case arg.isNull():
			null = []*Expr{arg}
		case !arg.isBool(!decisive):
			arg.MissValue()
			live = append(live, arg)
		}
	}
	return connective(e.Op, append(live, null...)), nil
}

func foldCase(e *Expr, zone *datetime.Zone) (*Expr, error) {
	var live []*Expr
	otherwise := e.Args[len(e.Args)-1]
	for i := 0; i+1 < len(e.Args); i += 2 {
		condition, err := Fold(e.Args[i], zone)
		if err != nil {
			return nil, err
		}
		if condition.isBool(true) {
			otherwise = e.Args[i+1]
			break
		}
		if condition.MissValue(); condition.Op == OpConstant {
			continue
		}
		result, err := Fold(e.Args[i+1], zone)
		if err != nil {
			return nil, err
		}
		live = append(live, condition, result)
	}
	otherwise, err := Fold(otherwise, zone)
	if err != nil || live == nil {
		return otherwise, err
	}
	return e.withArgs(append(live, otherwise)), nil
}

func foldCoalesce(e *Expr, zone *datetime.Zone) (*Expr, error) {
	var live []*Expr
	for _, arg := range e.Args {
		arg, err := Fold(arg, zone)
		if err != nil {
			return nil, err
		}
		if arg.MissValue(); arg.isNull() {
			continue
		}
		if live = append(live, arg); arg.Op == OpConstant {
			break
		}
	}
	switch len(live) {
	case 0:
		return Null(e.Type).at(e.Pos), nil
	case 1:
		return live[0], nil
	}
	return e.withArgs(live), nil
}
