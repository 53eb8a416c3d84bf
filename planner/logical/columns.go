package logical

import (
	"cmp"
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A Column is a number from a Space. Zero is no column.
type Column = int

// A Space numbers the columns of one statement, and types its expressions.
type Space struct {
	expr.Builder
	columns []vector.Column
}

// NewColumn returns a column that nothing has yet. The name is only for EXPLAIN and messages.
func (s *Space) NewColumn(name string, t vector.Type) Column {
	if s.columns == nil {
		s.columns = make([]vector.Column, 0, 12)
	}
	s.columns = append(s.columns, vector.Column{Name: name, Type: t})
	return len(s.columns)
}

// SetOrigin says which relation's own a column is, for a client that is sent it.
func (s *Space) SetOrigin(c Column, origin vector.Origin) { s.columns[c-1].Origin = origin }

// Copies returns new columns like the given ones.
func (s *Space) Copies(columns []Column) []Column {
	copies := make([]Column, len(columns))
	for i, c := range columns {
		copies[i] = s.NewColumn(s.Name(c), s.Type(c))
	}
	return copies
}

// Name returns a column's name.
func (s *Space) Name(c Column) string { return s.columns[c-1].Name }

// Type returns a column's type.
func (s *Space) Type(c Column) vector.Type { return s.columns[c-1].Type }

// Kinds returns the kind of each column.
func (s *Space) Kinds(columns []Column) []vector.Kind {
	kinds := make([]vector.Kind, len(columns))
	for i, c := range columns {
		kinds[i] = s.Type(c).Kind
	}
	return kinds
}

// Read returns a column as an expression.
func (s *Space) Read(c Column) *expr.Expr { return expr.Column(c, s.Type(c)) }

// Compute returns a node that has each expression as a column, and those columns.
func (s *Space) Compute(n *Node, exprs ...*expr.Expr) (*Node, []Column) {
	columns, added, own := make([]Column, len(exprs)), &Map{}, n.Outputs()
	for i, e := range exprs {
		if e.Op == expr.OpColumn && own.Has(e.Index) && e.Type == s.Type(e.Index) {
			columns[i] = e.Index
		} else if same := slices.IndexFunc(added.Exprs, func(other *expr.Expr) bool { return expr.Equal(e, other) }); same >= 0 && !e.Volatile() {
			columns[i] = added.Columns[same]
		} else {
			columns[i] = s.NewColumn("", e.Type)
			added.Columns, added.Exprs = append(added.Columns, columns[i]), append(added.Exprs, e)
		}
	}
	if len(added.Columns) == 0 {
		return n, columns
	}
	return New(added, n), columns
}

// A Set is some columns.
type Set struct{ bits vector.Bitmap }

// SetOf returns the set of some columns.
func SetOf(columns ...Column) (s Set) {
	s.Add(columns...)
	return s
}

// ColumnsIn returns those that expressions read.
func ColumnsIn(exprs ...*expr.Expr) (s Set) {
	for _, e := range exprs {
		e.Walk(func(e *expr.Expr) {
			if e.Op == expr.OpColumn {
				s.Add(e.Index)
			}
		})
	}
	return s
}

// Add adds columns, other than zero.
func (s *Set) Add(columns ...Column) {
	for _, c := range columns {
		if c > 0 {
			s.bits.Add(c)
		}
	}
}

// Has reports whether c is in the set.
func (s Set) Has(c Column) bool { return s.bits.Has(c) }

// IsEmpty reports whether the set has no column.
func (s Set) IsEmpty() bool { return !s.bits.Any() }

// List returns the columns in the order in which they were made.
func (s Set) List() []Column { return slices.Collect(s.bits.All()) }

// With returns the columns of either set.
func (s Set) With(other Set) Set {
	both := Set{slices.Clone(s.bits)}
	both.bits.Union(other.bits)
	return both
}

// Without returns the columns that are not in other.
func (s Set) Without(other Set) Set {
	rest := Set{slices.Clone(s.bits)}
	for i := range min(len(rest.bits), len(other.bits)) {
		rest.bits[i] &^= other.bits[i]
	}
	return rest
}

// Within returns the columns that are also in other.
func (s Set) Within(other Set) Set { return s.Without(s.Without(other)) }

// Covers reports whether every column of other is in the set.
func (s Set) Covers(other Set) bool { return other.Without(s).IsEmpty() }

// Meets reports whether the sets share a column.
func (s Set) Meets(other Set) bool {
	for i := range min(len(s.bits), len(other.bits)) {
		if s.bits[i]&other.bits[i] != 0 {
			return true
		}
	}
	return false
}

// Substitute returns e with each of columns replaced by the expression that value gives for its place.
func Substitute(e *expr.Expr, columns []Column, value func(i int) *expr.Expr) *expr.Expr {
	return e.Rewrite(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpColumn {
			if i := slices.Index(columns, e.Index); i >= 0 {
				return value(i)
			}
		}
		return nil
	})
}

// Conjuncts returns the conditions that are ANDed in e.
func Conjuncts(e *expr.Expr) []*expr.Expr {
	if e.Op != expr.OpAnd {
		return []*expr.Expr{e}
	}
	var all []*expr.Expr
	for _, arg := range e.Args {
		all = append(all, Conjuncts(arg)...)
	}
	return all
}

// EquatedSides returns the sides of an equality of which the first reads only left and the second only right.
func EquatedSides(e *expr.Expr, left, right Set) (l, r *expr.Expr, ok bool) {
	l, operator, r := ComparedSides(e, left, right)
	return l, r, operator == "=" || operator == expr.NameNotDistinct
}

// ComparedSides returns a comparison as l operator r, where l reads only left and r only right. For any other
// condition the operator is empty.
func ComparedSides(e *expr.Expr, left, right Set) (l *expr.Expr, operator string, r *expr.Expr) {
	if e.Op != expr.OpCall || mirrored[e.Name] == "" && e.Name != expr.NameNotDistinct ||
		e.Args[0].Type.Kind != e.Args[1].Type.Kind || e.Volatile() {
		return nil, "", nil
	}
	switch a, b := ColumnsIn(e.Args[0]), ColumnsIn(e.Args[1]); {
	case a.IsEmpty() || b.IsEmpty():
	case left.Covers(a) && right.Covers(b):
		return e.Args[0], e.Name, e.Args[1]
	case left.Covers(b) && right.Covers(a):
		return e.Args[1], cmp.Or(mirrored[e.Name], e.Name), e.Args[0]
	}
	return nil, "", nil
}

// Same returns a condition that two columns of one type are equal, or both NULL.
func (s *Space) Same(a, b Column) *expr.Expr {
	return &expr.Expr{Op: expr.OpCall, Type: vector.Bool.Type(), Name: expr.NameNotDistinct, Args: []*expr.Expr{s.Read(a), s.Read(b)}}
}

// Coalesce returns the first of expressions of one kind that is not NULL.
func Coalesce(args ...*expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.OpCoalesce, Type: args[0].Type, Args: args}
}

// Case returns a CASE of typed conditions and results, given in turn and then the ELSE.
func Case(args ...*expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.OpCase, Type: args[len(args)-1].Type, Args: args}
}

var mirrored = map[string]string{"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// Comparison returns the parts of a condition that compares a column with a constant or variable, as column operator value.
// The value's kind is ordered as the column's is. For any other condition the column is zero.
func Comparison(e *expr.Expr) (c Column, operator string, value *expr.Expr) {
	if e.Op != expr.OpCall || mirrored[e.Name] == "" {
		return 0, "", nil
	}
	if c := Uncast(e.Args[0]); c != 0 && e.Args[1].Fixed() != nil {
		return c, e.Name, e.Args[1]
	}
	if c := Uncast(e.Args[1]); c != 0 && e.Args[0].Fixed() != nil {
		return c, mirrored[e.Name], e.Args[0]
	}
	return 0, "", nil
}

// Uncast returns the column that e is, but for a cast that changes no value, or zero.
func Uncast(e *expr.Expr) Column {
	if e.Op == expr.OpCast && !e.Type.Modified {
		from, to := e.Args[0].Type.Kind, e.Type.Kind
		if from.IsInteger() && to.IsInteger() && from <= to || from.IsText() && to == vector.Text {
			e = e.Args[0]
		}
	}
	if e.Op != expr.OpColumn {
		return 0
	}
	return e.Index
}

// Suggest names a column that has no name yet.
func (s *Space) Suggest(c Column, name string) {
	if s.Name(c) == "" && name != "?column?" {
		s.columns[c-1].Name = name
	}
}

// Micros returns a constant interval.
func Micros(length int64) *expr.Expr {
	v := vector.New(vector.Interval)
	v.AppendWord(v.StoreInterval(datetime.Interval{Micros: length}))
	return expr.Constant(v)
}
