package logical

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/match"
	"github.com/streamsql/streamsql/exec/operator/frame"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// Match gives only Partition and Results, for each match of a pattern. The Args of its reads are over Columns.
type Match struct {
	Partition []Column
	Order     []vector.SortKey
	match.Rules
	Conditions []plan.Formula
	Measures   plan.Formula
	Results    []Column
	// Times are those of the Results that are the time of one of the match's rows.
	Times []Column
	Pos   sqlerr.Pos
}

func (op *Match) reads() Set {
	reads := SetOf(op.Partition...)
	reads.Add(KeyColumns(op.Order)...)
	for _, f := range append([]plan.Formula{op.Measures}, op.Conditions...) {
		for _, read := range f.Reads {
			reads = reads.With(ColumnsIn(read.Args...))
		}
	}
	return reads
}

// InTimeOrder reports whether an order starts with a column that the watermark bounds, ascending.
func (t Traits) InTimeOrder(order []vector.SortKey) bool {
	return len(order) > 0 && !order[0].Descending && t.Roles[order[0].Column] != catalog.TimeRole{}
}

// Delay returns how far behind the watermark a column that it bounds may be, in a row that is not late.
func (t Traits) Delay(c Column) int64 {
	if role := t.Roles[c]; role.Window {
		return role.ToEnd - 1
	}
	return 0
}

// Lag returns how long the node may hold back a row that has a time, given the traits of its input.
func (op *Match) Lag(input Traits) int64 {
	if op.Within == 0 || len(op.Times) == 0 {
		return 0
	}
	return op.Within + input.Delay(op.Order[0].Column)
}

func (t *Traits) match(op *Match, input Traits) {
	t.Sequence, t.Lag = Grouped, t.Lag+op.Lag(input)
	for i := 0; op.Within > 0 && i < len(op.Times); i++ {
		t.setRole(op.Times[i], catalog.TimeRole{Event: true})
	}
}

// Lag returns how long the node may hold a row for the time that its frames reach.
func (op *Over) Lag() int64 {
	if needs := frame.NeedsOf(op.Calls); op.Final && !needs.WaitsForRows() {
		return needs.Ahead.Time
	}
	return 0
}

func (t *Traits) over(op *Over, input Traits) (changes string) {
	t.Sequence = Grouped
	switch needs := frame.NeedsOf(op.Calls); {
	case !op.Timed:
		return "a later row can change the value of a window function that is not ordered first by an event time, ascending"
	case needs.Endless:
		return "a window function here may need every later row of its partition"
	case !op.Final:
		return "a later row can change the value of a window function"
	case !needs.WaitsForRows():
		t.setRole(op.Order[0].Column, input.Roles[op.Order[0].Column])
		t.Lag += op.Lag()
	}
	return ""
}
