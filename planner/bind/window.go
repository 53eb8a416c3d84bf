package bind

import (
	"math"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/window"
)

// MaxWindowsPerRow bounds a HOP's size over its slide.
const MaxWindowsPerRow = 1_000_000

var boundNames = [3]string{"window_start", "window_end", "window_time"}

// windowParams names the lengths that each window function takes after its time column. An offset may follow them.
var windowParams = map[string][]string{"tumble": {"size"}, "hop": {"slide", "size"}, "session": {"gap"}}

// windowTable binds a window function in FROM.
func (b *Binder) windowTable(item *ast.Window, env environment) source {
	input := b.newBlock(environment{ctes: env.ctes}, b.from(item.Input, env, nil))
	w := b.newWindow(item.Function, input.columnRef(item.Time), item.Args, item.Pos)
	if len(item.PartitionBy) > 0 && w.Session == nil {
		panic(errorAt(item.PartitionBy[0].Pos, pgerrcode.SyntaxError, "%s takes no PARTITION BY", strings.ToUpper(item.Function)))
	}
	for _, ref := range item.PartitionBy {
		key := input.columnRef(ref)
		requireComparable(key, "equality")
		w.Partition = append(w.Partition, key.Index)
	}
	s := source{node: logical.New(w, input.node), tables: input.tables}
	s.fields = slices.DeleteFunc(input.fields, func(f field) bool { return slices.Contains(boundNames[:], f.name) })
	for i := range s.fields {
		s.fields[i].key = nil
	}
	for i, name := range boundNames {
		s.fields = append(s.fields, field{table: strings.Join(s.tables, ""), name: name, column: w.Bounds[i]})
	}
	return s
}

func (b *Binder) newWindow(function string, time *expr.Expr, args []ast.Expr, pos sqlerr.Pos) *logical.Window {
	requireEventTime(vector.Column{Name: b.Name(time.Index), Type: time.Type}, time.Pos)
	params := windowParams[function]
	if function != "session" && len(args) > len(params) {
		params = append(slices.Clone(params), "offset")
	}
	if len(args) != len(params) {
		panic(errorAt(pos, pgerrcode.UndefinedFunction, "wrong number of arguments for %s", strings.ToUpper(function)).
			WithHint("After the time column it takes: %s.", strings.Join(windowParams[function], ", ")))
	}
	lengths := map[string]int64{}
	for i, param := range params {
		lengths[param] = b.windowLength(args[i], param, time.Type.Kind)
	}
	w := &logical.Window{Time: time.Index}
	for i, name := range boundNames {
		w.Bounds[i] = b.NewColumn(name, time.Type.Kind.Type())
	}
	if function == "session" {
		w.Session = &window.Session{Gap: lengths["gap"]}
		return w
	}
	if function == "tumble" {
		lengths["slide"] = lengths["size"]
	}
	if lengths["size"]/lengths["slide"] > MaxWindowsPerRow {
		panic(errorAt(pos, pgerrcode.ProgramLimitExceeded, "a row may be in at most %d windows", MaxWindowsPerRow))
	}
	hop := window.NewHop(lengths["size"], lengths["slide"], lengths["offset"])
	w.Hop = &hop
	return w
}

func (b *Binder) windowLength(e ast.Expr, param string, time vector.Kind) int64 {
	what, least := "a window's "+param, int64(1)
	if param == "offset" {
		least = math.MinInt64
	}
	length := b.interval(e, what)
	micros := fixedLength(length, what, least, e.Position())
	if length.Days != 0 && time == vector.TimestampTZ && !b.Zone.IsUTC() {
		panic(sqlerr.Unsupported("%s in days over timestamptz, outside UTC,", what).At(e.Position()).WithHint("Give it in hours."))
	}
	return micros
}

// length returns the microseconds of a constant interval, with a day as 24 hours.
func (b *Binder) length(e ast.Expr, what string, least int64) int64 {
	return fixedLength(b.interval(e, what), what, least, e.Position())
}

func (b *Binder) interval(e ast.Expr, what string) datetime.Interval {
	value := b.constant(e, vector.Interval.Type(), what, environment{})
	if value == nil {
		return datetime.Interval{Micros: 1} // any will do to describe the statement
	}
	if value.IsNull(0) {
		panic(errorAt(e.Position(), pgerrcode.InvalidParameterValue, "%s must not be null", what))
	}
	return value.Interval(0)
}

func fixedLength(length datetime.Interval, what string, least int64, pos sqlerr.Pos) int64 {
	const mostDays = window.MaxLength / datetime.MicrosPerDay
	days, micros := length.Span()
	if days >= mostDays || days < -mostDays {
		panic(errorAt(pos, pgerrcode.DatetimeFieldOverflow, "%s is out of range", what))
	}
	if micros += days * datetime.MicrosPerDay; micros < least {
		rule := map[int64]string{0: "must not be negative", 1: "must be greater than zero"}[least]
		panic(errorAt(pos, pgerrcode.InvalidParameterValue, "%s %s", what, rule))
	}
	if length.Months != 0 {
		panic(sqlerr.Unsupported("%s in months or years", what).At(pos))
	}
	return micros
}

// A groupWindow is a window function in GROUP BY, whose bounds are read with TUMBLE_START and its like.
type groupWindow struct {
	*logical.Window
	call *ast.Call
}

// takeGroupWindow binds the window function among the items of GROUP BY, if there is one, and returns the others.
func (b *block) takeGroupWindow(items []ast.Expr) (others []ast.Expr) {
	for _, item := range items {
		call, ok := item.(*ast.Call)
		if !ok || windowParams[call.Name] == nil {
			others = append(others, item)
			continue
		}
		if b.groupWindow != nil {
			panic(errorAt(call.Pos, pgerrcode.GroupingError, "GROUP BY may have only one window"))
		}
		b.groupWindow = &groupWindow{b.windowCall(call.Name, call), call}
	}
	return others
}

func (b *block) windowCall(function string, call *ast.Call) *logical.Window {
	requirePlain(call)
	var time *ast.ColumnRef
	if len(call.Args) > 0 {
		time, _ = call.Args[0].(*ast.ColumnRef)
	}
	if time == nil {
		panic(errorAt(call.Pos, pgerrcode.SyntaxError, "the first argument of %s must be a time column", strings.ToUpper(call.Name)))
	}
	return b.newWindow(function, b.columnRef(time), call.Args[1:], call.Pos)
}

// windowBound binds TUMBLE_START and its like. For any other call it returns nil.
func (b *block) windowBound(call *ast.Call) *expr.Expr {
	function, suffix, _ := strings.Cut(call.Name, "_")
	if windowParams[function] == nil {
		return nil
	}
	if suffix == "" {
		panic(errorAt(call.Pos, pgerrcode.GroupingError, "%s belongs in FROM or GROUP BY", strings.ToUpper(function)))
	}
	bound := slices.Index([]string{"start", "end", "rowtime"}, suffix)
	if bound < 0 {
		return nil
	}
	asked, grouped := b.windowCall(function, call), b.groupWindow
	if grouped == nil || b.clause != "" || b.inAggregate || grouped.call.Name != function || grouped.Time != asked.Time ||
		asked.Hop != nil && *asked.Hop != *grouped.Hop || asked.Session != nil && *asked.Session != *grouped.Session {
		panic(errorAt(call.Pos, pgerrcode.GroupingError, "%s needs %s with the same arguments in GROUP BY",
			strings.ToUpper(call.Name), strings.ToUpper(function)))
	}
	return b.readAt(grouped.Bounds[bound], call.Pos)
}
