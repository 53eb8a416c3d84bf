package expr

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// A Coercion says how freely a value may change its type.
type Coercion = builtin.Coercion

// The coercions. Each allows what those before it do.
const (
	Implicit   = builtin.Implicit
	Assignment = builtin.Assignment
	Explicit   = builtin.Explicit
)

// nameAssignment marks a cast to a modified type that refuses a long string, where others cut it.
const nameAssignment = "assignment"

// nameComparison marks the cast of a date that is compared with a timestamp, which cannot overflow.
const nameComparison = "comparison"

// CanCast reports whether a value of one kind may become another.
func CanCast(from, to vector.Kind, c Coercion) bool { return builtin.CoercionOf(from, to) <= c }

// Cast returns e as type t. A quoted literal is parsed here, and a parameter takes the type.
// Only an explicit cast drops a modifier.
func (b *Builder) Cast(e *Expr, t vector.Type, c Coercion, pos sqlerr.Pos) (*Expr, error) {
	if !CanCast(e.Type.Kind, t.Kind, c) {
		return nil, sqlerr.New(pgerrcode.CannotCoerce, "cannot cast type %s to %s", e.Type.Kind, t.Kind).At(pos)
	}
	e, err := b.convert(e, t.Kind, pos)
	if err != nil || e.Type == t || !t.Modified && (c != Explicit || !e.Type.Modified) {
		return e, err
	}
	fitted := newCast(e, t, pos)
	if c != Explicit {
		fitted.Name = nameAssignment
	}
	return fitted, nil
}

// CastInterval is an explicit Cast to an interval with a qualifier, such as DAY TO SECOND.
func (b *Builder) CastInterval(e *Expr, t vector.Type, firstField, lastField string, pos sqlerr.Pos) (*Expr, error) {
	if e.Op == OpConstant && e.Type.Kind == vector.Unknown && !e.isNull() {
		interval, err := datetime.ParseInterval(e.Value.Bytes(0), firstField, lastField)
		if err != nil {
			return nil, sqlerr.From(err).At(e.Pos)
		}
		return b.Cast(intervalConstant(interval).at(e.Pos), t, Explicit, pos)
	}
	e, err := b.Cast(e, t, Explicit, pos)
	if err != nil || lastField == "" {
		return e, err
	}
	args := []*Expr{e, textOfKind(vector.Text, firstField), textOfKind(vector.Text, lastField)}
	return &Expr{Op: OpCall, Type: t, Name: builtin.RestrictInterval, Args: args, Pos: e.Pos}, nil
}

func intervalConstant(interval datetime.Interval) *Expr {
	e := Word(vector.Interval, 0)
	e.Value.Words[0] = e.Value.StoreInterval(interval)
	return e
}

func newCast(e *Expr, t vector.Type, pos sqlerr.Pos) *Expr {
	args := []*Expr{e}
	return &Expr{Op: OpCast, Type: t, Args: args, Pos: leftmost(pos, args)}
}

func (b *Builder) convert(e *Expr, k vector.Kind, pos sqlerr.Pos) (*Expr, error) {
	switch from := e.Type.Kind; {
	case from == k:
		return e, nil
	case e.isNull():
		return Null(k.Type()).at(e.Pos), nil
	case from == vector.Unknown && e.Op == OpConstant:
		literal, err := b.parseLiteral(e.Value.Bytes(0), k)
		if err != nil {
			return nil, sqlerr.From(err).At(e.Pos).At(pos)
		}
		return b.LookUp(literal.at(e.Pos))
	case from == vector.Unknown && e.Op == OpParam:
		return b.deduce(e, k)
	}
	return b.LookUp(newCast(e, k.Type(), pos))
}

// LookUp fills in the OIDs or names of a value that has just become a regclass or its like, or an array of them.
// It returns any other as it is.
func (b *Builder) LookUp(e *Expr) (*Expr, error) {
	if !e.Type.Kind.Element().IsReference() {
		return e, nil
	}
	b.Variables.Miss()
	call := &Expr{Op: OpCall, Type: e.Type, Name: builtin.LookUp, Args: []*Expr{e}, Catalog: b.Scope, Pos: e.Pos}
	if e.Op != OpConstant && b.Continuous {
		return nil, errContinuous(e.Type.String()).At(e.Pos)
	} else if e.Op != OpConstant {
		return call, nil
	}
	found, err := Fold(call, b.Zone)
	if err != nil {
		return nil, sqlerr.From(err).At(e.Pos)
	}
	return found, nil
}

func (b *Builder) deduce(param *Expr, k vector.Kind) (*Expr, error) {
	if known := b.Params[param.Index]; known != vector.Unknown && known != k {
		return nil, sqlerr.New(pgerrcode.AmbiguousParameter, "inconsistent types deduced for parameter $%d", param.Index+1).
			WithDetail("%s versus %s", known, k).At(param.Pos)
	}
	b.Params[param.Index] = k
	return b.Param(param.Index, param.Pos), nil
}

func (b *Builder) parseLiteral(text []byte, k vector.Kind) (*Expr, error) {
	if builtin.CategoryOf(k) == builtin.DateTimes {
		if moment, ok := b.namedMoment(strings.ToLower(strings.TrimSpace(string(text)))); ok && CanCast(moment.Type.Kind, k, Explicit) {
			converted, err := b.convert(moment, k, 0)
			if err != nil {
				return nil, err
			}
			return Fold(converted, b.Zone)
		}
	}
	e := Word(k, 0)
	word, err := form.TextParser(k.Type(), b.Zone)(e.Value, text)
	e.Value.Words[0] = word
	return e, err
}

var daysFromToday = map[string]int64{"yesterday": -1, "today": 0, "tomorrow": 1}

// namedMoment reads the literals that depend on the clock. Like PostgreSQL's, they are fixed when parsed.
func (b *Builder) namedMoment(name string) (*Expr, bool) {
	if name == "now" {
		b.Variables.Miss()
		return Word(vector.TimestampTZ, b.Now), true
	}
	days, ok := daysFromToday[name]
	if !ok {
		return nil, false
	}
	return Word(vector.Date, b.today()+days), true
}

func (b *Builder) today() int64 {
	b.Variables.Miss()
	return datetime.TimestampToDate(b.Now, b.Zone)
}
