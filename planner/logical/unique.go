package logical

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
)

// IsUniqueBy reports whether it can be told that no two of the node's rows agree in some columns.
func (n *Node) IsUniqueBy(key Set) bool {
	switch op := n.Op.(type) {
	case *Scan:
		return op.isUniqueBy(key)
	case *Aggregate:
		key = n.withImpliedBounds(key)
		return key.Covers(SetOf(op.Keys...)) && (op.Window == nil || op.Window.Inherited || key.Has(op.Window.Bounds[1]))
	case *TopN:
		if key.Covers(SetOf(op.Partition...)) && !op.WithTies && (op.Count == 1 || op.Number != 0 && key.Has(op.Number)) {
			return true
		}
	case *Map:
		for i, e := range op.Exprs {
			if e.Op == expr.OpColumn && key.Has(op.Columns[i]) {
				key = key.With(SetOf(e.Index))
			}
		}
	case *Union:
		return len(n.Inputs) == 1 && n.Inputs[0].IsUniqueBy(sourcesOf(key, op.Columns, op.Sources[0]))
	case *Ref:
		return op.Shared.Node.IsUniqueBy(sourcesOf(key, op.Columns, op.Sources))
	case *Filter, *During, *Over:
	default:
		return false
	}
	return n.Inputs[0].IsUniqueBy(key)
}

// isUniqueBy does not count on an ordinary table's constraints, which may be dropped.
func (op *Scan) isUniqueBy(key Set) bool {
	unique := op.Object.PrimaryKey
	if index := op.Object.Key; index != nil && index.Unique {
		unique = index.Columns
	}
	return unique != nil && !slices.ContainsFunc(unique, func(position int) bool {
		i := slices.Index(op.Positions, position)
		return i < 0 || !key.Has(op.Columns[i])
	})
}

func sourcesOf(some Set, columns, sources []Column) (found Set) {
	for i, c := range columns {
		if some.Has(c) {
			found.Add(sources[i])
		}
	}
	return found
}

// withImpliedBounds adds all the bounds of a window below the node, if the key settles which window that is.
func (n *Node) withImpliedBounds(key Set) Set {
	for ; len(n.Inputs) == 1; n = n.Inputs[0] {
		if w, ok := n.Op.(*Window); ok && w.isSettledBy(key) {
			key = key.With(SetOf(w.Bounds[:]...))
		}
	}
	return key
}

func (w *Window) isSettledBy(key Set) bool {
	switch {
	case w.Calendar != nil:
		return !w.Calendar.Cumulate && key.Has(w.Bounds[0])
	case w.Hop != nil && w.Hop.Cumulate:
		return key.Meets(SetOf(w.Bounds[1:]...))
	}
	return key.Meets(SetOf(w.Bounds[:]...)) && key.Covers(SetOf(w.Partition...))
}
