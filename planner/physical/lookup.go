package physical

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// mostRanges bounds how far lists of values for several columns are multiplied out.
const mostRanges = 10_000

// chooseLookup returns the ranges of the index that the conditions narrow most, or nil if they narrow none.
func chooseLookup(scan *logical.Scan, conditions []*expr.Expr) (best *plan.Lookup) {
	bestScore := 0
	for _, index := range scan.Indexes {
		lookup := &plan.Lookup{Index: index.Name, Key: index.Index.Columns, Ranges: []plan.Range{{}}}
		score := 0
		for _, position := range lookup.Key {
			at := slices.Index(scan.Positions, position)
			if at < 0 {
				break
			}
			gained, fixed := narrow(lookup, scan.Columns[at], conditions)
			if score += gained; !fixed {
				break
			}
		}
		if score > bestScore {
			best, bestScore = lookup, score
		}
	}
	return best
}

// narrow extends the ranges by the key's next column. fixed says that they could be extended again.
func narrow(lookup *plan.Lookup, c logical.Column, conditions []*expr.Expr) (score int, fixed bool) {
	const equalityScore = 3
	var low, high *vector.Vector
	for _, e := range conditions {
		if values := allowedValues(e, c); values != nil && (len(lookup.Ranges) == 1 || len(lookup.Ranges)*len(values) <= mostRanges) {
			var ranges []plan.Range
			for _, r := range lookup.Ranges {
				for _, value := range values {
					key := append(slices.Clip(r.Low), value)
					ranges = append(ranges, plan.Range{Low: key, High: key})
				}
			}
			lookup.Ranges = ranges
			return equalityScore, true
		}
		if column, operator, value := logical.Comparison(e); column == c && operator[0] == '>' {
			low = value.Fixed()
		} else if column == c && operator[0] == '<' {
			high = value.Fixed()
		}
	}
	for i := range lookup.Ranges {
		r := &lookup.Ranges[i]
		if low != nil {
			r.Low, score = append(slices.Clip(r.Low), low), 1
		}
		if high != nil {
			r.High, score = append(slices.Clip(r.High), high), 1+int(vector.BoolWord(low != nil))
		}
	}
	return score, false
}

// allowedValues returns the constants of which a condition needs a column to equal one, or nil.
func allowedValues(e *expr.Expr, c logical.Column) (values []*vector.Vector) {
	if column, operator, value := logical.Comparison(e); column == c && operator == "=" {
		return []*vector.Vector{value.Fixed()}
	}
	switch {
	case e.Op == expr.OpOr:
		for _, arm := range e.Args {
			own := allowedValues(arm, c)
			if own == nil {
				return nil
			}
			values = append(values, own...)
		}
	case e.Name == expr.NameIn && logical.Uncast(e.Args[0]) == c:
		for _, item := range e.Args[1:] {
			if item.Fixed() == nil {
				return nil
			}
			values = append(values, item.Fixed())
		}
	}
	return values
}
