package postgres

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
)

// A namedWindow is an entry of a WINDOW clause.
type namedWindow struct {
	over     ast.Over
	hasFrame bool
}

// The bits of a WindowDef's frameOptions.
const (
	frameWritten = 1 << iota
	_            // RANGE
	frameRows
	frameGroups
	_ // BETWEEN
	startUnboundedPreceding
	_
	startUnboundedFollowing
	_
	_ // CURRENT ROW
	_
	startOffsetPreceding
	_
	startOffsetFollowing
	_
	excludeCurrentRow
	excludeGroup
	excludeTies
)

// defineWindows lowers a WINDOW clause. An entry may build on those before it.
func (l *lowerer) defineWindows(list *node) {
	if list == nil {
		return
	}
	l.windows = map[string]namedWindow{}
	for n := range list.items() {
		name := n.str("name")
		if _, ok := l.windows[name]; ok {
			l.fail(n, pgerrcode.WindowingError, "window %q is already defined", name)
		}
		l.windows[name] = l.window(n)
	}
}

func (l *lowerer) over(n *node) *ast.Over {
	var w namedWindow
	if name := n.str("name"); name != "" {
		n.get("frameOptions")
		w = l.findWindow(n, name)
	} else {
		w = l.window(n)
	}
	return &w.over
}

func (l *lowerer) findWindow(n *node, name string) namedWindow {
	w, ok := l.windows[name]
	if !ok {
		l.fail(n, pgerrcode.UndefinedObject, "window %q does not exist", name)
	}
	return w
}

func (l *lowerer) window(n *node) namedWindow {
	options := n.integer("frameOptions")
	over := ast.Over{
		At:          l.at(n),
		PartitionBy: l.exprs(n.get("partitionClause")),
		OrderBy:     each(n.get("orderClause"), l.order),
		Frame:       l.frame(n, options),
	}
	if name := n.str("refname"); name != "" {
		base := l.findWindow(n, name)
		switch {
		case over.PartitionBy != nil:
			l.fail(n, pgerrcode.WindowingError, "cannot override PARTITION BY clause of window %q", name)
		case over.OrderBy != nil && base.over.OrderBy != nil:
			l.fail(n, pgerrcode.WindowingError, "cannot override ORDER BY clause of window %q", name)
		case base.hasFrame:
			l.fail(n, pgerrcode.WindowingError, "cannot copy window %q because it has a frame clause", name)
		case over.OrderBy == nil:
			over.OrderBy = base.over.OrderBy
		}
		over.PartitionBy = base.over.PartitionBy
	}
	return namedWindow{over: over, hasFrame: options&frameWritten != 0}
}

func (l *lowerer) frame(n *node, options int) ast.Frame {
	frame := ast.Frame{
		Unit:  "range",
		Start: ast.FrameBound{Side: startSide(options), Offset: l.expr(n.get("startOffset"))},
		// Each bit for the end is one above that for the start.
		End: ast.FrameBound{Side: startSide(options >> 1), Offset: l.expr(n.get("endOffset"))},
	}
	switch {
	case options&frameRows != 0:
		frame.Unit = "rows"
	case options&frameGroups != 0:
		frame.Unit = "groups"
	}
	switch {
	case options&excludeCurrentRow != 0:
		frame.Exclude = "current row"
	case options&excludeGroup != 0:
		frame.Exclude = "group"
	case options&excludeTies != 0:
		frame.Exclude = "ties"
	}
	return frame
}

func startSide(options int) int {
	switch {
	case options&(startUnboundedPreceding|startOffsetPreceding) != 0:
		return -1
	case options&(startUnboundedFollowing|startOffsetFollowing) != 0:
		return 1
	}
	return 0
}
