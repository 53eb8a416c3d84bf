package operator_test

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/plan"
)

// An overModel is the plain definition of window functions over one ordered partition.
type overModel struct {
	op     *plan.Over
	rows   []row
	groups []int // each row's group of peers
}

func overResult(op *plan.Over, rows []row) (result []row) {
	for _, rows := range sortedPartitions(rows, op.Partition, op.Keys) {
		m := overModel{op, rows, make([]int, len(rows))}
		for i := 1; i < len(rows); i++ {
			m.groups[i] = m.groups[i-1] + compareByKeys(op.Keys, rows[i], rows[i-1])
		}
		for i := range rows {
			result = append(result, m.result(i))
		}
	}
	return result
}

func (m overModel) result(i int) row {
	r := slices.Clone(m.rows[i])
	for _, call := range m.op.Calls {
		switch value := m.value(call, i).(type) {
		case row:
			return value
		case float64:
			r = append(r, strconv.FormatFloat(value, 'f', -1, 64))
		default:
			r = append(r, fmt.Sprint(value))
		}
	}
	return r
}

// value is a call's result, or a failure.
func (m overModel) value(call plan.OverCall, i int) any {
	firstPeer, _ := slices.BinarySearch(m.groups, m.groups[i])
	peersEnd, _ := slices.BinarySearch(m.groups, m.groups[i]+1)
	switch call.Name {
	case "row_number":
		return i + 1
	case "rank":
		return firstPeer + 1
	case "dense_rank":
		return m.groups[i] + 1
	case "percent_rank":
		return float64(firstPeer) / float64(max(len(m.rows)-1, 1))
	case "cume_dist":
		return float64(peersEnd) / float64(len(m.rows))
	case "ntile":
		return m.ntile(call.Columns[0], i)
	case "":
		return m.aggregate(call, i)
	}
	n := 1
	if len(call.Columns) > 1 {
		if m.rows[i][call.Columns[1]] == null {
			return null
		}
		n = m.rows[i].int(call.Columns[1])
	}
	return m.pick(call, i, n)
}

func (m overModel) ntile(column, i int) any {
	first := slices.IndexFunc(m.rows[:i+1], func(r row) bool { return r[column] != null })
	if first < 0 {
		return null
	}
	if m.rows[first].int(column) <= 0 {
		return failure(pgerrcode.InvalidArgumentForNtileFunction)
	}
	var dealt []int
	for j := range m.rows {
		dealt = append(dealt, j%m.rows[first].int(column)+1)
	}
	slices.Sort(dealt)
	return dealt[i-first]
}

func (m overModel) pick(call plan.OverCall, i, n int) any {
	rows, at := m.rows, i+n
	switch call.Name {
	case "lag":
		at = i - n
	case "last_value":
		rows = m.frame(call.Frame, i)
		at = len(rows) - 1
	case "first_value", "nth_value":
		if rows, at = m.frame(call.Frame, i), n-1; n <= 0 {
			return failure(pgerrcode.InvalidArgumentForNthValueFunction)
		}
	}
	switch {
	case at >= 0 && at < len(rows):
		return rows[at][call.Columns[0]]
	case len(call.Columns) > 2:
		return m.rows[i][call.Columns[2]]
	}
	return null
}

func (m overModel) aggregate(call plan.OverCall, i int) any {
	var values []string
	for _, r := range m.frame(call.Frame, i) {
		switch {
		case call.Filter != plan.None && r[call.Filter] != "1":
		case len(call.Columns) == 0:
			values = append(values, "")
		case r[call.Columns[0]] != null:
			values = append(values, r[call.Columns[0]])
		}
	}
	switch name := call.Aggregate.Name; {
	case name == "count":
		return len(values)
	case len(values) == 0:
		return null
	case name == "max":
		return slices.Max(values)
	}
	sum := 0
	for j := range values {
		sum += row(values).int(j)
	}
	return sum
}

func (m overModel) frame(f plan.Frame, i int) (rows []row) {
	for j, r := range m.rows {
		peer := m.groups[j] == m.groups[i]
		excluded := f.Exclude == "current row" && j == i || f.Exclude == "group" && peer || f.Exclude == "ties" && peer && j != i
		if !excluded && m.beyond(f, f.Start, i, j) >= 0 && m.beyond(f, f.End, i, j) <= 0 {
			rows = append(rows, r)
		}
	}
	return rows
}

// beyond is positive if row j is after row i's bound, and negative if it is before it.
func (m overModel) beyond(f plan.Frame, b plan.FrameBound, i, j int) int {
	switch {
	case b.Unbounded:
		return -b.Side
	case f.Unit == "rows":
		return j - i - b.Side*int(b.Offset)
	case f.Unit == "groups" || b.Side == 0 || m.rows[i][f.Key] == null:
		return m.groups[j] - m.groups[i] - b.Side*int(b.Offset)
	case m.rows[j][f.Key] == null:
		return j - i
	case m.op.Keys[0].Descending:
		return m.rows[i].int(b.Value) - m.rows[j].int(f.Key)
	}
	return m.rows[j].int(f.Key) - m.rows[i].int(b.Value)
}
