package define

import (
	"cmp"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// cutInputs returns the inputs of a view or sink that retention has taken rows from.
func (e *Editor) cutInputs(o *catalog.Object) (cut []flow.Stored, err error) {
	s := e.Runtime.Pin()
	defer e.Runtime.Unpin(s)
	ids := o.Plan.Relations()
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		in := s.Stored(id)
		if in.Rows == nil || o.FromNow {
			continue
		}
		if forgot, err := forgotLastEmission(s, o.Plan, in); err != nil {
			return nil, err
		} else if forgot {
			cut = append(cut, in)
		}
		if in.Object.Retention == 0 {
			continue
		}
		if in.Flow != nil {
			if err := in.Flow.Await(e.Context(), s.Epoch); err != nil {
				return nil, err
			}
		}
		if is, err := (relation.Layer{Relation: in.Rows, Epoch: s.Epoch}).IsCut(); err != nil {
			return nil, err
		} else if is {
			cut = append(cut, in)
		}
	}
	return cut, nil
}

// forgotLastEmission reports whether change_retention has left no way to tell an input's rows at the last row of a graph's signal.
func forgotLastEmission(s *runtime.State, graph *plan.Graph, in flow.Stored) (bool, error) {
	follows := func(node plan.Node) bool {
		scan, is := node.Op.(*plan.Scan)
		return is && scan.Relation == in.Object.ID && !scan.First
	}
	known, signal := in.Rows.KnownFrom(), s.Stored(graph.Emit.Signal).Rows
	if known == 0 || signal == nil || !slices.ContainsFunc(graph.Nodes, follows) {
		return false, nil
	}
	first, err := signal.NextRetained(0, s.Epoch)
	if err != nil || first >= known {
		return false, err
	}
	next, err := signal.NextRetained(known-1, s.Epoch)
	return next == storage.Never, err
}

func (e *Editor) warnOfCutHistory(o *catalog.Object) error {
	if _, err := e.Runtime.Age(e.Runtime.Epoch(), o.Plan.Relations()); err != nil {
		return err
	}
	cut, err := e.cutInputs(o)
	for i := 0; err == nil && i < len(cut); i++ {
		err = e.Notice(cutNotice(o, cut[i].Object))
	}
	return err
}

func cutNotice(o, input *catalog.Object) *sqlerr.Error {
	return sqlerr.Notice("%s %q starts from a partial history", o.Noun(), o.Name).WithDetail("Retention has removed rows from %s.", input)
}

// checkHistories refuses stand-ins that lack rows which the views before them have read, unless that is allowed.
func (e *Editor) checkHistories(standIns []*catalog.Object, allowed bool) error {
	for _, o := range standIns {
		cut, err := e.cutInputs(o)
		if err != nil {
			return err
		}
		for _, in := range cut {
			old := e.Runtime.State().Stored(o.Replaces).Flow
			if !allowed && old != nil && old.Reads(cmp.Or(in.Object.Replaces, in.Object.ID)) {
				return sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "cannot rebuild %s from the whole of its history", o).
					WithDetail("Retention has removed rows from %s.", in.Object).
					WithHint("To rebuild it from the rows that are left, add WITH (history = 'partial').")
			}
			if err := e.Notice(cutNotice(o, in.Object)); err != nil {
				return err
			}
		}
	}
	return nil
}
