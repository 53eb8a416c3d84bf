package streaming

import (
	"maps"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

// startsAsofJoin must catch what the grammar would take for an alias and a plain join.
func startsAsofJoin(span lexer.Span, i int) bool {
	return span.Has(i, "asof") && span.At(i+1).IsAny("join", "inner", "left", "right", "full") && !wantsName(span.At(i-1))
}

// liftAsof takes out the ASOF at i. A join has no position in the tree, so it is known again by its ON.
func (s *Source) liftAsof(i int) error {
	if s.At(i+1).IsAny("right", "full") {
		return sqlerr.Unsupported("an ASOF JOIN other than an inner or left one").At(s.At(i).Pos)
	}
	on := s.Find(s.Find(i, "join")+1, "on", "using", "join")
	refusal := sqlerr.Unsupported("ASOF JOIN without ON").At(s.At(i).Pos)
	if !s.Has(on, "on") {
		return refusal
	}
	s.lift(i, "asof")
	s.expect(s.At(on).Pos, refusal)
	return nil
}

// liftLookup takes out the FOR SYSTEM_TIME at i, which is about the item of the FROM list at item, and returns the index after it.
func (s *Source) liftLookup(i int, item sqlerr.Pos) (next int, err error) {
	next, found := s.lift(i, "for", "system_time", "as", "of", "proctime", "(", ")")
	if !found {
		return 0, sqlerr.Unsupported("FOR SYSTEM_TIME other than AS OF proctime()").At(s.At(i).Pos).
			WithHint("To join by event time, use ASOF JOIN.")
	}
	s.expect(item, sqlerr.New(pgerrcode.SyntaxError, "FOR SYSTEM_TIME AS OF must follow the name of a table").At(s.At(i).Pos))
	return next, nil
}

// expect notes a lifted clause, and the error to raise if no part of the tree claims it.
func (s *Source) expect(pos sqlerr.Pos, otherwise error) {
	if s.expected == nil {
		s.expected = map[sqlerr.Pos]error{}
	}
	s.expected[pos] = otherwise
}

func (s *Source) claim(pos sqlerr.Pos) bool {
	_, found := s.expected[pos]
	delete(s.expected, pos)
	return found
}

func (s *Source) unclaimed() error {
	if len(s.expected) == 0 {
		return nil
	}
	return s.expected[slices.Min(slices.Collect(maps.Keys(s.expected)))]
}

// Join returns a join that the grammar has lowered, with its ASOF if it had one.
func (s *Source) Join(join *ast.Join) *ast.Join {
	if len(s.expected) == 0 || join.On == nil {
		return join
	}
	for i, depth := s.IndexAt(join.On.Position())-1, 0; i >= 0; i-- {
		switch t := s.At(i); {
		case t.Closes():
			depth++
		case t.Opens():
			depth = max(depth-1, 0)
		case depth == 0 && t.Is("on"):
			join.Asof = s.claim(t.Pos)
			return join
		}
	}
	return join
}
