package streaming

import (
	"slices"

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
	if !s.Has(on, "on") {
		return sqlerr.Unsupported("ASOF JOIN without ON").At(s.At(i).Pos)
	}
	s.lift(i, "asof")
	s.asofs = append(s.asofs, s.At(on).Pos)
	return nil
}

// liftLookup takes out a table's name, from item to i, with the FOR SYSTEM_TIME after it, and returns the index after that.
func (p Parser) liftLookup(s *Source, item, i int) (next int, err error) {
	next, found := s.lift(i, "for", "system_time", "as", "of", "proctime", "(", ")")
	if !found {
		return 0, sqlerr.Unsupported("FOR SYSTEM_TIME other than AS OF proctime()").At(s.At(i).Pos).
			WithHint("To join by event time, use ASOF JOIN.")
	}
	if i != item+1 && (i != item+3 || !s.Has(item+1, ".")) {
		return 0, s.At(i).Unexpected().WithHint("FOR SYSTEM_TIME comes right after the name of a table, before its alias.")
	}
	name, err := p.relationName(s.Slice(item, i))
	table := &ast.TableRef{Name: name, Current: true}
	s.standIn(item, next, table, &table.Alias)
	return next, err
}

// unplacedAsof keeps an ASOF that no join has claimed from being ignored.
func (s *Source) unplacedAsof() error {
	if len(s.asofs) == 0 {
		return nil
	}
	return sqlerr.Unsupported("this condition of an ASOF JOIN").At(s.asofs[0])
}

// Join returns a join that the grammar has lowered, with its ASOF if it had one.
func (s *Source) Join(join *ast.Join) *ast.Join {
	if len(s.asofs) == 0 || join.On == nil {
		return join
	}
	for i, depth := s.IndexAt(join.On.Position())-1, 0; i >= 0; i-- {
		switch t := s.At(i); {
		case t.Closes():
			depth++
		case t.Opens():
			depth = max(depth-1, 0)
		case depth == 0 && t.Is("on"):
			if at := slices.Index(s.asofs, t.Pos); at >= 0 {
				join.Asof, s.asofs = true, slices.Delete(s.asofs, at, at+1)
			}
			return join
		}
	}
	return join
}
