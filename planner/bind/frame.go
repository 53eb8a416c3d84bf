package bind

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/window"
)

func (b *block) frame(d *deferred, over *ast.Over) plan.Frame {
	f := plan.Frame{Unit: over.Frame.Unit, Exclude: over.Frame.Exclude}
	if f.Unit == "groups" && len(over.OrderBy) == 0 {
		panic(errorAt(over.Pos, pgerrcode.WindowingError, "GROUPS mode requires an ORDER BY clause"))
	}
	f.Start, f.End = b.frameBound(d, &f, over.Frame.Start), b.frameBound(d, &f, over.Frame.End)
	return f
}

func (b *block) frameBound(d *deferred, f *plan.Frame, written ast.FrameBound) plan.FrameBound {
	bound := plan.FrameBound{Side: written.Side, Unbounded: written.Side != 0 && written.Offset == nil}
	if written.Offset == nil {
		return bound
	}
	if f.Unit != "range" {
		if offset := b.frameOffset(written.Offset, vector.Int8, f.Unit); offset != nil {
			bound.Offset = offset.Value.Words[0]
		}
		return bound
	}
	if len(d.over.order) != 1 {
		panic(errorAt(d.pos, pgerrcode.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column"))
	}
	sortKey := d.over.order[0]
	key, offsetKind := b.rangeKey(d.operands[sortKey.Column-1], written.Offset.Position())
	operator := "+"
	if (written.Side < 0) != sortKey.Descending {
		operator = "-"
	}
	if offset := b.frameOffset(written.Offset, offsetKind, f.Unit); offset != nil {
		f.Key, bound.Value = d.operand(key), d.operand(b.operate(operator, 0, key, offset))
		if key.Type.Kind.IsTimestamp() {
			bound.Longest = longest(offset.Value.Interval(0), key.Type.Kind == vector.TimestampTZ && !b.Zone.IsUTC())
		}
	}
	return bound
}

// longest returns the most microseconds by which an interval moves a time, or window.MaxLength if that is no use.
func longest(offset datetime.Interval, zoned bool) int64 {
	const longestMonth = 31
	days := int64(offset.Months)*longestMonth + int64(offset.Days)
	if zoned && days > 0 {
		days++ // the clocks may change
	}
	if offset.Months < 0 || offset.Days < 0 || offset.Micros < 0 || days > window.MaxLength/datetime.MicrosPerDay {
		return window.MaxLength
	}
	return min(days*datetime.MicrosPerDay+min(offset.Micros, window.MaxLength), window.MaxLength)
}

// rangeKey returns a sort key in a kind that an offset neither overflows nor wraps around, and the offset's kind.
func (b *block) rangeKey(key *expr.Expr, pos sqlerr.Pos) (*expr.Expr, vector.Kind) {
	wide, offset := key.Type.Kind, vector.Interval
	switch kind := key.Type.Kind; {
	case kind.IsInteger():
		wide, offset = vector.Numeric, vector.Int8
	case kind == vector.Numeric:
		offset = kind
	case kind.IsFloat():
		wide, offset = vector.Float8, vector.Float8
	case kind == vector.Date:
		wide = vector.Timestamp
	case kind == vector.Time:
		wide = vector.Interval
	case !kind.IsTimestamp() && kind != vector.Interval:
		panic(sqlerr.Unsupported("RANGE with offset PRECEDING/FOLLOWING for column type %s", kind).At(pos))
	}
	return must(b.Cast(key, wide.Type(), expr.Explicit, pos)), offset
}

// frameOffset returns a constant, or nil if it is a parameter that is only described.
func (b *block) frameOffset(e ast.Expr, kind vector.Kind, unit string) *expr.Expr {
	clause := strings.ToUpper(unit)
	if unit == "range" {
		if written := b.newBlock(b.environment, source{}).within(clause, e); !expr.CanCast(written.Type.Kind, kind, expr.Implicit) {
			panic(sqlerr.Unsupported("RANGE with an offset of type %s for this column", written.Type).At(e.Position()))
		}
	}
	value := b.constant(e, kind.Type(), clause, b.environment)
	if value == nil {
		return nil
	}
	if value.IsNull(0) {
		panic(errorAt(e.Position(), pgerrcode.NullValueNotAllowedDataException, "frame offset must not be null"))
	}
	offset := expr.Constant(value)
	negative := b.valueOf(b.operate("<", 0, offset, expr.String("0", 0)), clause)
	if negative.Words[0] != 0 {
		panic(errorAt(e.Position(), pgerrcode.InvalidPrecedingOrFollowingSize, "frame offset must not be negative"))
	}
	return offset
}
