package mysql

import (
	"strings"

	"github.com/jackc/pgerrcode"
	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func namedWindows(specs []tidb.WindowSpec) map[string]*tidb.WindowSpec {
	windows := map[string]*tidb.WindowSpec{}
	for _, spec := range specs {
		if windows[fold(spec.Name)] != nil {
			panic(sqlerr.New(pgerrcode.WindowingError, "window %q is already defined", fold(spec.Name)))
		}
		windows[fold(spec.Name)] = extended(spec, windows)
	}
	return windows
}

func findWindow(name tidb.CIStr, windows map[string]*tidb.WindowSpec) *tidb.WindowSpec {
	if windows[fold(name)] == nil {
		panic(sqlerr.New(pgerrcode.UndefinedObject, "window %q does not exist", fold(name)))
	}
	return windows[fold(name)]
}

// extended merges into a window the one that it names.
func extended(spec tidb.WindowSpec, windows map[string]*tidb.WindowSpec) *tidb.WindowSpec {
	if spec.OnlyAlias {
		return findWindow(spec.Name, windows)
	}
	if spec.Ref.O == "" {
		return &spec
	}
	base := findWindow(spec.Ref, windows)
	if spec.PartitionBy != nil || spec.OrderBy != nil && base.OrderBy != nil || base.Frame != nil {
		panic(sqlerr.New(pgerrcode.WindowingError, "cannot override a clause of window %q", fold(spec.Ref)))
	}
	if spec.PartitionBy = base.PartitionBy; spec.OrderBy == nil {
		spec.OrderBy = base.OrderBy
	}
	return &spec
}

var frameUnits = map[tidb.FrameType]string{tidb.Rows: "rows", tidb.Ranges: "range", tidb.Groups: "groups"}

func (l *lowerer) windowCall(at ast.At, n *tidb.WindowFuncExpr) ast.Expr {
	l.refuseIf(n.IgnoreNull || n.FromLast, "IGNORE NULLS or FROM LAST")
	spec := extended(n.Spec, l.windows)
	defer func(windows map[string]*tidb.WindowSpec) { l.windows = windows }(l.windows)
	l.windows = nil // or a window could be defined by itself
	c := l.aggregate(at, strings.ToLower(n.Name), n.Args, n.Distinct)
	c.Over = &ast.Over{At: at, OrderBy: l.orderBy(spec.OrderBy), Frame: ast.Frame{Unit: "range", Start: ast.FrameBound{Side: -1}}}
	if spec.PartitionBy != nil {
		c.Over.PartitionBy = each(spec.PartitionBy.Items, l.key)
	}
	if f := spec.Frame; f != nil {
		frame := ast.Frame{Unit: frameUnits[f.Type], Start: l.frameBound(f.Extent.Start), End: l.frameBound(f.Extent.End)}
		if frame.Start.Side > frame.End.Side || frame.Start == (ast.FrameBound{Side: 1}) || frame.End == (ast.FrameBound{Side: -1}) {
			panic(sqlerr.New(pgerrcode.WindowingError, "frame cannot end before it starts").At(at.Pos))
		}
		c.Over.Frame = frame
	}
	return c
}

var frameSides = map[tidb.BoundType]int{tidb.Preceding: -1, tidb.Following: 1}

func (l *lowerer) frameBound(n tidb.FrameBound) ast.FrameBound {
	bound := ast.FrameBound{Side: frameSides[n.Type], Offset: l.expr(n.Expr)}
	if n.Unit != tidb.TimeUnitInvalid {
		bound.Offset = interval(bound.Offset, strings.ToLower(n.Unit.String()))
	}
	return bound
}
