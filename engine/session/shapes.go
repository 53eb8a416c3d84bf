package session

import (
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

const (
	longestShaped = 8 << 10
	mostShapes    = 128
	// sightingsNeeded keeps one-off queries from paying for a plan that nothing will use.
	sightingsNeeded = 3
)

// shapes prepare the statements that a client keeps sending as text, with other literals or the same.
type shapes struct {
	last   parser.Shape
	recent [256]struct {
		hash      uint32
		sightings int32
	}
	prepared map[string]*Statement // by shape and kinds of literals; nil for one that is not a statement with a plan
}

// An instance is a text that has the shape of a prepared statement. It is parsed only if that one's plan cannot serve it.
type instance struct {
	of   *Statement
	text string
	// literals are numbers, and strings of kind Unknown.
	literals []*vector.Vector
}

// statementFor returns a statement without parsing it, if its shape has been seen often enough, or else nil.
func (s *shapes) statementFor(sql string) *Statement {
	if len(sql) > longestShaped || !lexer.IsText(sql) || !s.last.Read(sql) {
		return nil
	}
	key := append(s.last.Text, 0)
	for _, token := range s.last.Literals {
		key = append(key, byte(likelyKind(token)))
	}
	prepared, known := s.prepared[string(key)]
	if !known && s.isFrequent(key) {
		prepared = prepare(string(s.last.Text))
		s.remember(string(key), prepared)
	}
	if prepared == nil || len(s.last.Literals) == 0 {
		return prepared
	}
	literals := make([]*vector.Vector, len(s.last.Literals))
	for i, token := range s.last.Literals {
		if literals[i] = literalValue(token); literals[i] == nil {
			return nil
		}
	}
	return &Statement{tree: prepared.tree, instance: &instance{prepared, sql, literals}}
}

// likelyKind keeps apart the texts that need different plans, and costs less than literalValue.
func likelyKind(token lexer.Token) vector.Kind {
	if token.Kind == lexer.String {
		return vector.Unknown
	}
	switch n, err := strconv.ParseInt(token.Text, 10, 64); {
	case err != nil:
		return vector.Numeric
	case n == int64(int32(n)):
		return vector.Int4
	}
	return vector.Int8
}

func literalValue(token lexer.Token) *vector.Vector {
	if token.Kind == lexer.String {
		return expr.String(token.Unquoted(), 0).Value
	}
	if number, err := expr.Number(token.Text, 0); err == nil {
		return number.Value
	}
	return nil
}

func (s *shapes) isFrequent(key []byte) bool {
	hash := xxh3.Hash(key)
	seen := &s.recent[hash%uint64(len(s.recent))]
	if seen.hash != uint32(hash>>32) {
		seen.hash, seen.sightings = uint32(hash>>32), 0
	}
	if seen.sightings++; seen.sightings < sightingsNeeded {
		return false
	}
	seen.sightings = 0
	return true
}

func prepare(shape string) *Statement {
	trees, err := parser.ParseScript(shape, lexer.Postgres, lexer.Postgres)
	if err != nil || len(trees) != 1 || !isPlanned(trees[0]) {
		return nil
	}
	return &Statement{tree: trees[0], runs: 1}
}

func (s *shapes) remember(key string, prepared *Statement) {
	if s.prepared == nil {
		s.prepared = map[string]*Statement{}
	}
	for other := range s.prepared { // any will do
		if len(s.prepared) < mostShapes {
			break
		}
		delete(s.prepared, other)
	}
	s.prepared[key] = prepared
}

// resolve returns the statement to execute, having borrowed a plan for it if there is one.
func (x *execution) resolve(st *Statement) (*Statement, error) {
	if in := st.instance; in != nil {
		given := x.binder.Args
		if x.binder.Args = x.argsOf(in); x.binder.Args != nil && x.borrowPlan(in.of) {
			return in.of, nil
		}
		x.binder.Args = given
		if err := st.parseInstance(); err != nil {
			return nil, err
		}
	}
	x.borrowPlan(st)
	return st, nil
}

// parseInstance makes an instance a statement of its own, whose errors point into its own text.
func (st *Statement) parseInstance() error {
	trees, err := parser.ParseScript(st.instance.text, lexer.Postgres, lexer.Postgres)
	if err == nil {
		st.tree, st.instance = trees[0], nil
	}
	return err
}

func (in *instance) kinds() []vector.Kind { return (&vector.Batch{Columns: in.literals}).Kinds() }

// argsOf returns the literals in the kinds that their places give them, or nil if one does not fit.
func (x *execution) argsOf(in *instance) []*vector.Vector {
	d, err := x.description(in.of, in.kinds())
	if err != nil || len(d.Params) != len(in.literals) {
		return nil
	}
	args := slices.Clone(in.literals)
	for i, literal := range args {
		if literal.Kind != vector.Unknown {
			continue
		}
		args[i] = vector.New(d.Params[i])
		word, err := form.TextParser(d.Params[i].Type(), x.zone)(args[i], literal.Bytes(0))
		if err != nil {
			return nil
		}
		args[i].AppendWord(word)
	}
	return args
}
