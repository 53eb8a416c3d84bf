package bind

import (
	"math"
	"reflect"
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

// maxWindowsPerRow bounds a HOP's size over its slide.
const maxWindowsPerRow = 1_000_000

var boundNames = [3]string{"window_start", "window_end", "window_time"}

// windowParams names the lengths that each window function takes after its time column. An offset may follow them.
var windowParams = map[string][]string{"tumble": {"size"}, "hop": {"slide", "size"}, "cumulate": {"step", "size"}, "session": {"gap"}}

// windowTable binds a window function in FROM.
func (b *Binder) windowTable(item *ast.Window, env environment) source {
	input := b.newBlock(environment{ctes: env.ctes}, b.from(item.Input, env, nil))
	var partition []logical.Column
	for _, ref := range item.PartitionBy {
		key := input.columnRef(ref)
		requireComparable(key, "equality")
		partition = append(partition, key.Index)
	}
	if item.Time == nil {
		return input.countWindow(item, partition)
	}
	w := b.newWindow(item.Function, input.expr(item.Time), item.Args, item.Pos)
	w.Partition = partition
	return input.windowed(w, boundNames[:], w.Bounds[:])
}

func (b *Binder) newWindow(function string, time *expr.Expr, args []ast.Expr, pos sqlerr.Pos) *logical.Window {
	requireEventTime(vector.Column{Name: b.Name(time.Index), Type: time.Type}, time.Pos)
	w := &logical.Window{Time: time.Index}
	for i, name := range boundNames {
		w.Bounds[i] = b.NewColumn(name, time.Type.Kind.Type())
	}
	params := windowParams[function]
	if extra := len(args) - len(params); extra < 0 || extra > int(vector.BoolWord(function != "session")) {
		panic(errorAt(pos, pgerrcode.UndefinedFunction, "wrong number of arguments for %s", strings.ToUpper(function)).
			WithHint("After the time column it takes: %s.", strings.Join(params, ", ")))
	}
	zoned := time.Type.Kind == vector.TimestampTZ && !b.Zone.IsUTC()
	if function == "session" {
		if zoned && b.interval(args[0], "a window's gap").Days != 0 {
			panic(sqlerr.Unsupported("a gap in days over timestamptz, outside UTC,").At(args[0].Position()).WithHint("Give it in hours."))
		}
		w.Session = &window.Session{Gap: b.length(args[0], "a window's gap", 1)}
		return w
	}
	last := len(params) - 1
	grid := window.Calendar{Slide: b.windowLength(args[0], params[0]), Size: b.windowLength(args[last], params[last]), Cumulate: function == "cumulate"}
	if len(args) > len(params) {
		grid.Offset = b.interval(args[len(params)], "a window's offset")
		checkLength(grid.Offset, "a window's offset", math.MinInt64, args[len(params)].Position())
	}
	setGrid(w, grid, zoned, pos)
	return w
}

// setGrid gives a window its lengths: in microseconds, unless they follow the calendar.
func setGrid(w *logical.Window, grid window.Calendar, zoned bool, pos sqlerr.Pos) {
	size, slide, offset := window.Length(grid.Size), window.Length(grid.Slide), window.Length(grid.Offset)
	requireFewWindows(size/slide, pos)
	varies := func(i datetime.Interval) bool { return i.Months != 0 || i.Days != 0 && zoned }
	switch {
	case varies(grid.Size) || varies(grid.Slide) || grid.Offset.Months != 0:
		if min(grid.Size.Micros, grid.Slide.Micros) < 0 || min(grid.Size.Days, grid.Slide.Days, grid.Size.Months, grid.Slide.Months) < 0 {
			panic(errorAt(pos, pgerrcode.InvalidParameterValue, "a window that follows the calendar may have no negative part in its lengths"))
		}
		w.Calendar = &grid
	case grid.Cumulate:
		w.Hop = new(window.NewCumulate(size, slide, offset))
	default:
		w.Hop = new(window.NewHop(size, slide, offset))
	}
}

func requireFewWindows(perRow int64, pos sqlerr.Pos) {
	if perRow > maxWindowsPerRow {
		panic(errorAt(pos, pgerrcode.ProgramLimitExceeded, "a row may be in at most %d windows", maxWindowsPerRow))
	}
}

func (b *Binder) windowLength(e ast.Expr, param string) datetime.Interval {
	length := b.interval(e, "a window's "+param)
	checkLength(length, "a window's "+param, 1, e.Position())
	return length
}

// length returns the microseconds of a constant interval, with a day as 24 hours.
func (b *Binder) length(e ast.Expr, what string, least int64) int64 {
	length := b.interval(e, what)
	if checkLength(length, what, least, e.Position()); length.Months != 0 {
		panic(sqlerr.Unsupported("%s in months or years", what).At(e.Position()))
	}
	return window.Length(length)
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

func checkLength(length datetime.Interval, what string, least int64, pos sqlerr.Pos) {
	const mostDays = window.MaxLength / datetime.MicrosPerDay
	parts := []int64{int64(length.Months) * 31, int64(length.Days), length.Micros / datetime.MicrosPerDay}
	if 3*slices.Max(parts) >= mostDays || 3*slices.Min(parts) <= -mostDays {
		panic(errorAt(pos, pgerrcode.DatetimeFieldOverflow, "%s is out of range", what))
	}
	if window.Length(length) < least {
		rule := map[int64]string{0: "must not be negative", 1: "must be greater than zero"}[least]
		panic(errorAt(pos, pgerrcode.InvalidParameterValue, "%s %s", what, rule))
	}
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
	if len(call.Args) == 0 || !isTimeColumn(call.Args[0]) {
		panic(errorAt(call.Pos, pgerrcode.SyntaxError, "the first argument of %s must be a time column", strings.ToUpper(call.Name)))
	}
	return b.newWindow(function, b.expr(call.Args[0]), call.Args[1:], call.Pos)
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
		!reflect.DeepEqual([]any{asked.Hop, asked.Calendar, asked.Session}, []any{grouped.Hop, grouped.Calendar, grouped.Session}) {
		panic(errorAt(call.Pos, pgerrcode.GroupingError, "%s needs %s with the same arguments in GROUP BY",
			strings.ToUpper(call.Name), strings.ToUpper(function)))
	}
	return b.readAt(grouped.Bounds[bound], call.Pos)
}
