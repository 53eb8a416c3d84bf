package expr

import (
	"strconv"
	"strings"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

// The names of the calls that SQL spells with keywords.
const (
	NameNot         = builtin.Not
	NameIsNull      = builtin.IsNull
	NameIsTrue      = builtin.IsTrue
	NameIsFalse     = builtin.IsFalse
	NameNotDistinct = builtin.NotDistinct
	NameIn          = builtin.In // Args[0] IN (the others), all of one kind
)

var boolean = vector.Bool.Type()

// Number returns a numeric literal as the first of integer, bigint and numeric that holds it.
func Number(text string, pos sqlerr.Pos) (*Expr, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return integer(n).at(pos), nil
	}
	value, err := numeric.Parse([]byte(text))
	if err != nil {
		return nil, sqlerr.From(err).At(pos)
	}
	if isHex := strings.ContainsAny(text, "xX"); isHex || !strings.ContainsAny(text, ".eE") {
		if n, err := value.Int(); err == nil {
			return integer(n).at(pos), nil
		}
	}
	e := Word(vector.Numeric, 0)
	e.Value.Words[0] = e.Value.StoreNumeric(value)
	return e.at(pos), nil
}

func integer(n int64) *Expr {
	if n == int64(int32(n)) {
		return Word(vector.Int4, n)
	}
	return Word(vector.Int8, n)
}

// String returns a quoted literal, whose type the context has yet to give.
func String(text string, pos sqlerr.Pos) *Expr { return textOfKind(vector.Unknown, text).at(pos) }

func textOfKind(k vector.Kind, text string) *Expr {
	value := vector.New(k)
	value.AppendString(text)
	return Constant(value)
}

// Null returns a NULL of the given type.
func Null(t vector.Type) *Expr {
	value := vector.New(t.Kind)
	value.AppendNull()
	return &Expr{Op: OpConstant, Type: t, Value: value}
}

// Bool returns TRUE or FALSE.
func Bool(b bool) *Expr { return Word(vector.Bool, vector.BoolWord(b)) }

// Word returns the constant that a word stands for by itself.
func Word(k vector.Kind, word int64) *Expr {
	return Constant(&vector.Vector{Kind: k, Words: []int64{word}})
}

// And returns the conjunction of Boolean arguments. Of none it is TRUE.
func And(args ...*Expr) *Expr { return connective(OpAnd, args) }

// Or returns the disjunction of Boolean arguments. Of none it is FALSE.
func Or(args ...*Expr) *Expr { return connective(OpOr, args) }

func connective(op Op, args []*Expr) *Expr {
	flat := make([]*Expr, 0, len(args))
	for _, arg := range args {
		if arg.Op == op {
			flat = append(flat, arg.Args...)
		} else {
			flat = append(flat, arg)
		}
	}
	switch len(flat) {
	case 0:
		return Bool(op == OpAnd)
	case 1:
		return flat[0]
	}
	return &Expr{Op: op, Type: boolean, Args: flat, Pos: flat[0].Pos}
}

// Not negates a Boolean.
func Not(e *Expr) *Expr { return predicate(NameNot, e) }

// IsNull returns e IS NULL.
func IsNull(e *Expr) *Expr { return predicate(NameIsNull, e) }

// IsTrue returns e IS TRUE, for a Boolean.
func IsTrue(e *Expr) *Expr { return predicate(NameIsTrue, e) }

// IsFalse returns e IS FALSE, for a Boolean.
func IsFalse(e *Expr) *Expr { return predicate(NameIsFalse, e) }

// SingleRow returns what is true of a count of at most one, and raises a scalar subquery's error otherwise.
func SingleRow(count *Expr) *Expr { return predicate(builtin.SingleRow, count) }

// KeyRepeats is false, or an error if count is more than one.
func KeyRepeats(count *Expr) *Expr { return predicate(builtin.KeyRepeats, count) }

func predicate(name string, args ...*Expr) *Expr {
	return &Expr{Op: OpCall, Type: boolean, Name: name, Args: args, Pos: args[0].Pos}
}

// at places a node that nothing refers to yet.
func (e *Expr) at(pos sqlerr.Pos) *Expr {
	e.Pos = pos
	return e
}
