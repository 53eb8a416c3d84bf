package streaming

import "github.com/streamsql/streamsql/parser/ast"

// grant lets GRANT and REVOKE name a relation by its own kind, where the grammar has only TABLE.
func (p Parser) grant(s *Source) (ast.Statement, error) {
	switch i := s.Find(0, "on") + 1; {
	case s.Has(i, "materialized", "view"):
		s.Overwrite(i, i+2, "")
	case s.At(i).IsAny("stream", "source", "view", "sink") && !s.At(i+1).IsAny("to", "from", ",", "."):
		s.Overwrite(i, i+1, "")
	}
	return p.plain(s)
}
