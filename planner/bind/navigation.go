package bind

import (
	"math"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/match"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A navigation binds the expressions of MEASURES or of one variable's condition, in which a column is read from
// some rows of a match. A new column stands for each such read until the expression is whole.
type navigation struct {
	*block
	recognition *recognition
	tested      int // the variable whose condition it is, or match.Any

	formula  plan.Formula
	standIns []logical.Column
	// open is the read whose arguments are being bound, and named says that they have settled its variable.
	open  *plan.MatchRead
	named bool
}

func (r *recognition) navigation(clause string, tested int) *navigation {
	n := &navigation{block: r.input.newBlock(environment{}, source{}), recognition: r, tested: tested}
	n.clause, n.intercept = clause, n.bind
	return n
}

// add puts an expression in the formula, and returns it as it is there.
func (n *navigation) add(e *expr.Expr) *expr.Expr {
	e = n.plain(logical.Substitute(e, n.standIns, func(i int) *expr.Expr { return expr.Column(i, n.Type(n.standIns[i])) }))
	n.formula.Exprs = append(n.formula.Exprs, e)
	return e
}

// plain refuses an expression that needs an operator, or might not give the same value when a match is tried again.
func (n *navigation) plain(e *expr.Expr) *expr.Expr {
	if len(n.deferred) > 0 {
		panic(sqlerr.Unsupported("this expression in %s", n.clause).At(n.deferred[0].pos))
	}
	if e.Volatile() {
		panic(sqlerr.Unsupported("a volatile function in %s", n.clause).At(e.Pos))
	}
	return must(expr.Fold(e, n.Zone))
}

// bind returns nil for an expression that means what it does anywhere.
func (n *navigation) bind(e ast.Expr) *expr.Expr {
	switch e := e.(type) {
	case *ast.SubLink:
		panic(sqlerr.Unsupported("a subquery in %s", n.clause).At(e.Pos))
	case *ast.ColumnRef:
		if n.open != nil {
			return n.column(e)
		}
		return n.read(e.Pos, func(read *plan.MatchRead) { read.Args = []*expr.Expr{n.column(e)} })
	case *ast.Call:
		if !e.Operator && e.Schema == "" && e.Over == nil {
			return n.function(e)
		}
	}
	return nil
}

func (n *navigation) function(call *ast.Call) *expr.Expr {
	switch name := call.Name; {
	case name == "next" || name == "classifier" || name == "match_number":
		panic(sqlerr.Unsupported("%s()", strings.ToUpper(name)).At(call.Pos))
	case name == "match_rowtime" && len(call.Args) == 0:
		requirePlain(call)
		return n.read(call.Pos, func(read *plan.MatchRead) { read.Args = []*expr.Expr{n.Read(n.recognition.op.Order[0].Column)} })
	case name == "prev" || name == "first" || name == "last":
		return n.read(call.Pos, func(read *plan.MatchRead) { n.navigate(read, call) })
	case n.isAggregate(call):
		return n.read(call.Pos, func(read *plan.MatchRead) { n.aggregate(read, call) })
	}
	return nil
}

// read returns the stand-in for what fill makes of a read of the match's last row.
func (n *navigation) read(pos sqlerr.Pos, fill func(*plan.MatchRead)) *expr.Expr {
	if n.open != nil {
		panic(errorAt(pos, pgerrcode.SyntaxError, "PREV, FIRST, LAST and aggregates cannot be nested, but for FIRST or LAST directly in PREV"))
	}
	read := plan.MatchRead{Variable: match.Any}
	n.open, n.named = &read, false
	fill(&read)
	n.open = nil
	for i, arg := range read.Args {
		read.Args[i] = n.plain(arg)
	}
	var result vector.Type
	if read.Aggregate != nil {
		result = read.Aggregate.ResultKind().Type()
	} else if result = read.Args[0].Type; read.Variable == n.tested && !read.First && read.Offset == 0 {
		read.Variable = match.Any // its last row is the one that is being tested
	}
	n.formula.Reads, n.standIns = append(n.formula.Reads, read), append(n.standIns, n.NewColumn("", result))
	return n.readAt(n.standIns[len(n.standIns)-1], pos)
}

func (n *navigation) column(ref *ast.ColumnRef) *expr.Expr {
	if ref.Schema != "" {
		panic(errNoTable(ref.Schema+"."+ref.Table, ref.Pos))
	}
	n.settleVariable(ast.Ident{At: ref.At, Name: ref.Table})
	return n.recognition.input.columnRef(&ast.ColumnRef{At: ref.At, Name: ref.Name})
}

func (n *navigation) settleVariable(name ast.Ident) {
	variable := match.Any
	if name.Name != "" {
		variable = n.recognition.variable(name)
	}
	if n.named && variable != n.open.Variable {
		panic(errorAt(name.Pos, pgerrcode.SyntaxError, "the columns in one PREV, FIRST, LAST or aggregate must be of the same pattern variable"))
	}
	n.open.Variable, n.named = variable, true
}

// navigate binds PREV, FIRST or LAST.
func (n *navigation) navigate(read *plan.MatchRead, call *ast.Call) {
	name := strings.ToUpper(call.Name)
	if requirePlain(call); len(call.Args) == 0 || len(call.Args) > 2 || len(call.ArgNames) > 0 {
		panic(errorAt(call.Pos, pgerrcode.UndefinedFunction, "%s takes a value and, optionally, a number of rows", name))
	}
	if name != "PREV" {
		read.First, read.Offset = name == "FIRST", n.offset(call, 0)
	} else {
		read.Back = n.offset(call, 1)
		if inner, ok := call.Args[0].(*ast.Call); ok && inner.Over == nil && (inner.Name == "first" || inner.Name == "last") {
			n.navigate(read, inner)
			return
		}
	}
	if read.Args = []*expr.Expr{n.typed(n.expr(call.Args[0]))}; !n.named {
		panic(errorAt(call.Pos, pgerrcode.SyntaxError, "the argument of %s must have a column", name))
	}
}

func (n *navigation) offset(call *ast.Call, usual int) int {
	const invalidNavigation = "2202J"
	if len(call.Args) < 2 {
		return usual
	}
	value := n.constant(call.Args[1], vector.Int8.Type(), strings.ToUpper(call.Name), environment{})
	if value == nil {
		return usual
	}
	if value.IsNull(0) || value.Words[0] < 0 {
		panic(errorAt(call.Args[1].Position(), invalidNavigation, "the offset of %s must not be null or negative", strings.ToUpper(call.Name)))
	}
	return int(min(value.Words[0], math.MaxInt32))
}

func (n *navigation) aggregate(read *plan.MatchRead, call *ast.Call) {
	if call.Filter != nil {
		panic(sqlerr.Unsupported("FILTER in %s", n.clause).At(call.Pos))
	}
	if call.Name == "count" && len(call.Args) == 1 {
		if star, ok := call.Args[0].(*ast.Star); ok && !call.Distinct {
			n.settleVariable(ast.Ident{At: star.At, Name: star.Table})
			call = &ast.Call{At: call.At, Name: call.Name, Star: true}
		}
	}
	c := n.aggregateOf(call)
	if aggregate.DependsOnOrder(call.Name) && !call.Distinct { // ties go by the rows' places
		c.spec.Order = append(c.spec.Order, vector.SortKey{Column: len(c.args)})
		c.spec.OrderKinds = append(c.spec.OrderKinds, vector.Int8)
	}
	read.Aggregate, read.Args = &c.spec, slices.Clone(c.args)
}
