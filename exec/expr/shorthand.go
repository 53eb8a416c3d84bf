package expr

import (
	"fmt"
	"runtime"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

const nameNullIf = "nullif"

// An expansion turns a resolved call into the nodes that compute it.
type expansion func(b *Builder, call *Expr) (*Expr, error)

// shorthands are the functions that have no kernel, because they are gone once a tree is built.
type shorthands struct {
	kernel.Set
	expansions map[*kernel.Function]expansion
}

func defineShorthands() shorthands {
	s := shorthands{expansions: map[*kernel.Function]expansion{}}
	s.define("coalesce(anycompatible...) anycompatible", "The first argument that is not NULL. Later ones are not evaluated.",
		func(_ *Builder, call *Expr) (*Expr, error) {
			call.Op, call.Name = OpCoalesce, ""
			return call, nil
		})
	s.define(nameNullIf+"(any, any) any", "NULL if the arguments are equal, and otherwise the first.", expandNullIf)
	s.define("pg_typeof(any) regtype", "The argument's type.", func(_ *Builder, call *Expr) (*Expr, error) {
		k, e := call.Args[0].Type.Kind, Word(vector.RegType, 0)
		e.Value.Words[0] = e.Value.StoreReference(vector.Reference{OID: k.OID(), Name: []byte(k.String())})
		return e.at(call.Pos), nil
	})
	s.define("quote_literal quote_nullable(anyarray) text", "Quotes an array's text form.", expandAsText)
	s.define("version() text", "The version of PostgreSQL whose answers the server gives.", func(_ *Builder, call *Expr) (*Expr, error) {
		version := fmt.Sprintf("PostgreSQL 18.0 (streamsql) on %s-%s", runtime.GOARCH, runtime.GOOS)
		return textOfKind(vector.Text, version).at(call.Pos), nil
	})

	s.define("now transaction_timestamp statement_timestamp() timestamptz", "The time at which the statement began.", readClock(expandNow))
	s.define("current_timestamp(int4?) timestamptz", "now(), rounded to so many digits of a second.", readClock(expandNow))
	s.define("localtimestamp(int4?) timestamp", "now() in the session's time zone, rounded to so many digits of a second.", readClock(expandNow))
	s.define("localtime(int4?) time", "The time of day in the session's time zone, rounded to so many digits of a second.", readClock(expandNow))
	s.define("current_date() date", "Today in the session's time zone.", readClock(expandNow))
	s.define("age(timestamp) interval", "The age of the argument at the start of today.", readClock(expandAge))
	s.define("age(timestamptz) interval", "The age of the argument at the start of today.", readClock(expandAge))
	for _, params := range []string{"T, interval, T, interval", "T, interval, T, T", "T, T, T, interval"} {
		moments := []vector.Kind{vector.Time, vector.Timestamp, vector.TimestampTZ}
		s.expand(s.DefineFor(moments, "overlaps("+params+") bool", "OVERLAPS, with a length in place of an end.", 0, nil), expandOverlaps)
	}
	return s
}

func (s *shorthands) define(signature, doc string, expand expansion) {
	s.expand(s.Define(signature, doc, 0, nil), expand)
}

func (s *shorthands) expand(defined kernel.Set, expand expansion) {
	for _, f := range defined.Functions {
		s.expansions[f] = expand
	}
}

func readClock(expand expansion) expansion {
	return func(b *Builder, call *Expr) (*Expr, error) {
		if b.Continuous {
			return nil, errContinuous(call.Name).
				WithHint("WHERE and HAVING may compare now() with a row's value, and proctime() says when a stream's row came.")
		}
		return expand(b, call)
	}
}

func expandNow(b *Builder, call *Expr) (*Expr, error) {
	const maxDigits = 6
	now := Word(vector.TimestampTZ, b.Now)
	if len(call.Args) > 0 {
		if b.Variables.Miss(); call.Args[0].Op == OpConstant {
			now = Word(vector.TimestampTZ, datetime.RoundMicros(b.Now, int(min(max(call.Args[0].Value.Words[0], 0), maxDigits))))
		}
	} else if b.Variables != nil {
		now = b.Variables.clock()
	}
	e, err := b.Cast(now.at(call.Pos), call.Type, Explicit, call.Pos)
	if err != nil {
		return nil, err
	}
	return Fold(e, b.Zone)
}

func expandAsText(b *Builder, call *Expr) (*Expr, error) {
	return b.Call(call.Name, false, []*Expr{newCast(call.Args[0], vector.Text.Type(), call.Pos)}, call.Pos)
}

func expandAge(b *Builder, call *Expr) (*Expr, error) {
	return b.Call("age", false, []*Expr{Word(vector.Date, b.today()), call.Args[0]}, call.Pos)
}

func expandOverlaps(b *Builder, call *Expr) (_ *Expr, err error) {
	for i, arg := range call.Args {
		if arg.Type.Kind != vector.Interval {
			continue
		}
		if call.Args[i], err = b.Call("+", true, []*Expr{call.Args[i-1], arg}, call.Pos); err != nil {
			return nil, err
		}
	}
	return call, nil
}

func expandNullIf(b *Builder, call *Expr) (*Expr, error) {
	equal, err := b.Call("=", true, call.Args, call.Pos)
	if err != nil {
		return nil, err
	}
	// The result has the type in which = takes its left side, and PostgreSQL's = takes these unwidened.
	first, compared := call.Args[0], equal.Args[0].Type
	k := first.Type.Kind
	widened := k != compared.Kind && k != vector.Unknown
	if widened && (compared.Kind.IsInteger() || compared.Kind.IsTimestamp() || k.IsFloat() || k == vector.Name) {
		return b.Case([]*Expr{equal}, []*Expr{Null(first.Type)}, first)
	}
	return &Expr{Op: OpCall, Type: compared, Name: builtin.NullIf, Args: equal.Args, Pos: call.Pos}, nil
}
