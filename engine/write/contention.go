package write

import (
	"github.com/streamsql/streamsql/engine/claim"
	"github.com/streamsql/streamsql/parser/ast"
)

// patientAttempts is how often a statement claims just its own rows before it claims their whole table.
// More than one is rare, unless the rows have no key that outlasts a change.
const patientAttempts = 2

// untilUndisturbed returns an attempt whose rows nobody else has changed, or will until the transaction ends.
// Of a statement that may not repeat, it returns the first.
func untilUndisturbed(s Statement, tree ast.Statement) (*rowChange, error) {
	var held *claim.Claim
	for n := 1; ; n++ {
		c, err := attempt(s, tree)
		if err != nil || !s.MayRepeat() || !c.plan.Retracts && c.plan.Conflict == nil {
			return c, err
		}
		rows, err := claim.Touched(c.indexes(), c.segments())
		if c.claimed = true; err != nil || s.Work().Owner.Holds(c.object.ID, rows) {
			return c, err
		}
		if n > patientAttempts {
			rows = claim.All
		}
		c.runtime.Claims.Release(held)
		if held, err = s.Claim(c.object.ID, rows); err != nil {
			return nil, err
		}
		if disturbed, err := c.disturbed(rows); err != nil || !disturbed {
			return c, err
		}
		if err := s.Refresh(); err != nil {
			return nil, err
		}
	}
}

// disturbed reports whether any of some rows may have been changed since the statement read them.
func (w *Writer) disturbed(rows claim.Rows) (bool, error) {
	committed := w.State().Stored(w.object.ID).Rows
	if committed == nil {
		return false, nil
	}
	since, err := committed.Log.Between(w.State().Epoch, w.runtime.Epoch())
	if err != nil {
		return false, err
	}
	changed, err := claim.Touched(w.indexes(), since)
	return changed.Meets(rows), err
}
