package mysql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/charset"
	"github.com/pingcap/tidb/pkg/parser/mysql"
	"github.com/pingcap/tidb/pkg/parser/opcode"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
)

// expr lowers an expression, or returns nil for none.
func (l *lowerer) expr(n tidb.ExprNode) ast.Expr {
	if n == nil {
		return nil
	}
	at := l.at(n)
	defer l.descend(1, at)()
	switch n := n.(type) {
	case *driver.ValueExpr:
		return l.literal(at, n)
	case *driver.ParamMarkerExpr:
		return l.param(l.atOffset(n.Offset))
	case *tidb.PositionExpr:
		return number(n.N)
	case *tidb.ColumnNameExpr:
		return l.columnRef(at, n.Name)
	case *tidb.ValuesExpr:
		return &ast.ColumnRef{At: at, Table: "excluded", Name: fold(n.Column.Name.Name)}
	case *tidb.DefaultExpr:
		l.refuseIf(n.Name != nil, "DEFAULT of a column")
		return &ast.Default{At: at}
	case *tidb.ParenthesesExpr:
		return l.expr(n.Expr)
	case *tidb.RowExpr:
		return &ast.Row{At: at, Fields: each(n.Values, l.expr)}
	case *tidb.UnaryOperationExpr:
		return prefix(at, n.Op, l.expr(n.V))
	case *tidb.BinaryOperationExpr:
		return l.infix(at, n)
	case *tidb.CaseExpr:
		return &ast.Case{At: at, Operand: l.expr(n.Value), Whens: each(n.WhenClauses, l.when), Else: l.expr(n.ElseClause)}
	case *tidb.FuncCastExpr:
		return l.cast(at, n)
	case *tidb.FuncCallExpr:
		return l.call(at, n)
	case *tidb.AggregateFuncExpr:
		return l.aggregateCall(at, n)
	case *tidb.WindowFuncExpr:
		return l.windowCall(at, n)
	case *tidb.SubqueryExpr:
		return &ast.SubLink{At: at, Kind: ast.ScalarRow, Query: l.query(n)}
	case *tidb.TimeUnitExpr:
		return text(at, strings.ToLower(n.Unit.String()))
	case *tidb.TrimDirectionExpr:
		return text(at, n.Direction.String())
	}
	return l.predicate(at, n)
}

func (l *lowerer) predicate(at ast.At, n tidb.ExprNode) ast.Expr {
	switch n := n.(type) {
	case *tidb.IsNullExpr:
		return negateIf(n.Not, isNull(l.expr(n.Expr)))
	case *tidb.IsTruthExpr:
		return negateIf(n.Not, &ast.Is{At: at, Arg: l.expr(n.Expr), What: strconv.FormatBool(n.True != 0)})
	case *tidb.BetweenExpr:
		return negateIf(n.Not, &ast.Between{At: at, Arg: l.expr(n.Expr), Low: l.expr(n.Left), High: l.expr(n.Right)})
	case *tidb.PatternLikeOrIlikeExpr:
		return negateIf(n.Not, l.like(at, n))
	case *tidb.PatternRegexpExpr:
		return negateIf(n.Not, operate("~", l.expr(n.Expr), l.expr(n.Pattern)))
	case *tidb.PatternInExpr:
		if n.Sel != nil {
			return negateIf(n.Not, l.quantified(n.Expr, "=", ast.AnyRow, n.Sel))
		}
		return negateIf(n.Not, &ast.In{At: at, Arg: l.expr(n.Expr), List: each(n.List, l.expr)})
	case *tidb.ExistsSubqueryExpr:
		return negateIf(n.Not, &ast.SubLink{At: at, Kind: ast.ExistsRow, Query: l.query(n.Sel)})
	case *tidb.CompareSubqueryExpr:
		l.refuseIf(n.Op == opcode.NullEQ, "<=> with a subquery's rows")
		if n.All {
			return l.quantified(n.L, operators[n.Op], ast.AllRows, n.R)
		}
		return l.quantified(n.L, operators[n.Op], ast.AnyRow, n.R)
	case *tidb.VariableExpr:
		panic(unsupported(at, "a variable in an expression"))
	case *tidb.SetCollationExpr:
		l.refuseIf(!strings.HasSuffix(n.Collate, "_bin"), "COLLATE "+n.Collate)
		return l.expr(n.Expr)
	}
	panic(unsupported(at, "%s", strings.ToUpper(l.token(at).Text)))
}

func (l *lowerer) literal(at ast.At, n *driver.ValueExpr) ast.Expr {
	if lifted, ok := l.lifted[at.Pos]; ok {
		return lifted
	}
	switch kind := n.Kind(); {
	case kind == driver.KindNull:
		return &ast.Literal{At: at}
	case mysql.HasIsBooleanFlag(n.Type.GetFlag()):
		return &ast.Literal{At: at, Kind: ast.Boolean, Text: strconv.FormatBool(n.GetInt64() != 0)}
	case kind == driver.KindBinaryLiteral, kind == driver.KindString && n.Type.GetCharset() == charset.CharsetBin:
		return bytea(at, n.GetBytes())
	case kind == driver.KindString && lexer.IsPlainText(n.GetString()):
		return text(at, n.GetString())
	case kind == driver.KindString:
		return &ast.Literal{At: at, Kind: ast.Bytes, Text: n.GetString()}
	}
	return &ast.Literal{At: at, Kind: ast.Number, Text: fmt.Sprint(n.GetValue())}
}

// param reads $1, or counts which ? this is.
func (l *lowerer) param(at ast.At) ast.Expr {
	if before, isMarker := slices.BinarySearch(l.markers, at.Pos); isMarker {
		return &ast.Param{At: at, Number: before + 1}
	}
	written, err := strconv.ParseInt(l.token(at).Text[1:], 10, 32)
	if err != nil {
		panic(l.token(at).Unexpected())
	}
	return &ast.Param{At: at, Number: int(written)}
}

func (l *lowerer) columnRef(at ast.At, n *tidb.ColumnName) ast.Expr {
	ref := &ast.ColumnRef{At: at, Schema: fold(n.Schema), Table: fold(n.Table), Name: fold(n.Name)}
	if ref.Table == "" {
		ref.Table = l.upserted
	}
	return ref
}

var operators = map[opcode.Op]string{
	opcode.EQ: "=", opcode.NE: "<>", opcode.LT: "<", opcode.LE: "<=", opcode.GT: ">", opcode.GE: ">=", opcode.LogicXor: "<>",
	opcode.Plus: "+", opcode.Minus: "-", opcode.Mul: "*", opcode.Mod: "%",
	opcode.And: "&", opcode.Or: "|", opcode.Xor: "#", opcode.BitNeg: "~", opcode.LeftShift: "<<", opcode.RightShift: ">>",
}

func prefix(at ast.At, op opcode.Op, arg ast.Expr) ast.Expr {
	if literal, ok := arg.(*ast.Literal); ok && op == opcode.Minus && literal.Kind == ast.Number && literal.Text[0] != '-' {
		return &ast.Literal{At: at, Kind: ast.Number, Text: "-" + literal.Text}
	}
	if op == opcode.Not || op == opcode.Not2 {
		return negateIf(true, arg)
	}
	return &ast.Call{At: at, Name: operators[op], Operator: true, Args: []ast.Expr{arg}}
}

func (l *lowerer) infix(at ast.At, n *tidb.BinaryOperationExpr) ast.Expr {
	switch n.Op {
	case opcode.LogicAnd:
		return &ast.Logic{At: at, Op: ast.And, Args: each(chain(n), l.expr)}
	case opcode.LogicOr:
		return &ast.Logic{At: at, Op: ast.Or, Args: each(chain(n), l.expr)}
	}
	left, right := l.expr(n.L), l.expr(n.R)
	switch {
	case n.Op == opcode.NullEQ:
		return negateIf(true, &ast.DistinctFrom{At: at, Left: left, Right: right})
	case n.Op == opcode.Div: // the product makes an integer numeric, and leaves a float a float
		return operate("/", operate("*", left, cast(number(1), "numeric")), right)
	case n.Op == opcode.IntDiv:
		return cast(call("div", cast(left, "numeric"), cast(right, "numeric")), "int8")
	case (n.Op == opcode.Plus || n.Op == opcode.Minus) && isInterval(right):
		left = moment(left)
	}
	return operate(operators[n.Op], left, right)
}

// chain returns the operands of a run of one operator, which TiDB nests to the left.
func chain(n *tidb.BinaryOperationExpr) (operands []tidb.ExprNode) {
	for {
		operands = append(operands, n.R)
		left, ok := n.L.(*tidb.BinaryOperationExpr)
		if !ok || left.Op != n.Op {
			operands = append(operands, n.L)
			slices.Reverse(operands)
			return operands
		}
		n = left
	}
}

func (l *lowerer) when(n *tidb.WhenClause) ast.When {
	return ast.When{Condition: l.expr(n.Expr), Result: l.expr(n.Result)}
}

func (l *lowerer) like(at ast.At, n *tidb.PatternLikeOrIlikeExpr) ast.Expr {
	arg, pattern := l.expr(n.Expr), l.expr(n.Pattern)
	if n.Escape != '\\' {
		pattern = call("like_escape", pattern, text(at, string(rune(n.Escape))))
	}
	if n.IsLike {
		return operate("~~", arg, pattern)
	}
	return operate("~~*", arg, pattern)
}

func (l *lowerer) quantified(left tidb.ExprNode, operator string, kind ast.SubLinkKind, rows tidb.ExprNode) ast.Expr {
	link := &ast.SubLink{At: l.at(left), Kind: kind, Left: []ast.Expr{l.expr(left)}, Operator: operator, Query: l.query(rows)}
	if row, ok := link.Left[0].(*ast.Row); ok {
		link.Left = row.Fields
	}
	return link
}
