package postgres

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
)

func (l *lowerer) exprs(list *node) []ast.Expr { return each(list, l.expr) }

// expr lowers an expression, or returns nil for none.
func (l *lowerer) expr(n *node) ast.Expr {
	if n == nil {
		return nil
	}
	switch at := l.at(n); n.kind {
	case "A_Const":
		return l.literal(at, n)
	case "ColumnRef":
		return l.columnRef(at, n)
	case "ParamRef":
		return &ast.Param{At: at, Number: n.integer("number")}
	case "A_Expr":
		return l.operation(at, n)
	case "BoolExpr":
		return &ast.Logic{At: at, Op: logicOps[n.str("boolop")], Args: l.exprs(n.get("args"))}
	case "NullTest":
		negated := n.str("nulltesttype") == "IS_NOT_NULL"
		return negateIf(negated, &ast.Is{At: at, Arg: l.expr(n.get("arg")), What: "null", AnyField: negated})
	case "BooleanTest":
		what, negated := strings.CutPrefix(strings.TrimPrefix(n.str("booltesttype"), "IS_"), "NOT_")
		return negateIf(negated, &ast.Is{At: at, Arg: l.expr(n.get("arg")), What: strings.ToLower(what)})
	case "TypeCast":
		typ := l.typeName(n.get("typeName"))
		return &ast.Cast{At: cmp.Or(at, typ.At), Arg: l.expr(n.get("arg")), Type: typ}
	case "FuncCall":
		return l.call(at, n)
	case "CoalesceExpr":
		return &ast.Call{At: at, Name: "coalesce", Args: l.exprs(n.get("args"))}
	case "MinMaxExpr":
		return &ast.Call{At: at, Name: strings.ToLower(strings.TrimPrefix(n.str("op"), "IS_")), Args: l.exprs(n.get("args"))}
	case "GroupingFunc":
		return &ast.Call{At: at, Name: "grouping", Args: l.exprs(n.get("args"))}
	case "SQLValueFunction":
		return valueFunction(at, n)
	case "CaseExpr":
		return &ast.Case{At: at, Operand: l.expr(n.get("arg")), Whens: each(n.get("args"), l.when), Else: l.expr(n.get("defresult"))}
	case "SubLink":
		return l.subLink(at, n)
	case "A_ArrayExpr":
		return &ast.Array{At: at, Elements: l.exprs(n.get("elements"))}
	case "A_Indirection":
		return l.indirection(n)
	case "RowExpr":
		return &ast.Row{At: at, Fields: l.exprs(n.get("args"))}
	case "JsonIsPredicate":
		n.get("format").accept()
		what := strings.ToLower(strings.TrimPrefix(n.str("item_type"), "JS_TYPE_"))
		return &ast.Is{At: at, Arg: l.expr(n.get("expr")), What: "json " + what}
	case "GroupingSet":
		return l.groupingSet(at, n)
	case "CollateClause":
		l.collation(n)
		return l.expr(n.get("arg"))
	case "SetToDefault":
		l.fail(n, pgerrcode.SyntaxError, "DEFAULT is not allowed in this context")
	default:
		l.refuseKind(n)
	}
	return &ast.Literal{}
}

var logicOps = map[string]ast.LogicOp{"AND_EXPR": ast.And, "OR_EXPR": ast.Or, "NOT_EXPR": ast.Not}

func (l *lowerer) literal(at ast.At, n *node) *ast.Literal {
	literal := &ast.Literal{At: at}
	switch value := n.first(); value.key {
	case "ival":
		literal.Kind, literal.Text = ast.Number, cmp.Or(value.str("ival"), "0")
	case "fval":
		literal.Kind, literal.Text = ast.Number, decimal(value.str("fval"))
	case "sval":
		literal.Kind, literal.Text = ast.String, value.str("sval")
	case "boolval":
		literal.Kind, literal.Text = ast.Boolean, strconv.FormatBool(value.flag("boolval"))
	case "bsval":
		l.refuse(n, "a bit string")
	}
	return literal
}

// decimal rewrites 1_000.5 and 0xFFFFFFFF in plain digits.
func decimal(number string) string {
	number = strings.ReplaceAll(number, "_", "")
	if strings.ContainsAny(number, "xXoObB") {
		if integer, ok := new(big.Int).SetString(number, 0); ok {
			return integer.String()
		}
	}
	return number
}

// columnRef lowers a column's name, or a star.
func (l *lowerer) columnRef(at ast.At, n *node) ast.Expr {
	ref, isStar := &ast.ColumnRef{At: at}, false
	for field := range n.get("fields").items() {
		if ref.Schema != "" {
			l.refuse(n, "a cross-database reference")
		}
		ref.Schema, ref.Table, ref.Name, isStar = ref.Table, ref.Name, name(field), field.is("A_Star")
	}
	if isStar {
		return &ast.Star{At: at, Schema: ref.Schema, Table: ref.Table}
	}
	return ref
}

func negateIf(negated bool, e ast.Expr) ast.Expr {
	if !negated {
		return e
	}
	return &ast.Logic{At: ast.At{Pos: e.Position()}, Op: ast.Not, Args: []ast.Expr{e}}
}

// operation lowers an operator, or a keyword that acts as one.
func (l *lowerer) operation(at ast.At, n *node) ast.Expr {
	operator := l.builtIn(n, n.get("name"))
	left, right := l.expr(n.get("lexpr")), n.get("rexpr")
	switch kind := n.str("kind"); kind {
	case "AEXPR_OP":
		if left == nil {
			return &ast.Call{At: at, Name: operator, Operator: true, Args: []ast.Expr{l.expr(right)}}
		}
		return &ast.Call{At: at, Name: operator, Operator: true, Args: []ast.Expr{left, l.expr(right)}}
	case "AEXPR_LIKE", "AEXPR_ILIKE", "AEXPR_SIMILAR":
		operator, negated := strings.CutPrefix(operator, "!")
		return negateIf(negated, &ast.Call{At: at, Name: operator, Operator: true, Args: []ast.Expr{left, l.expr(right)}})
	case "AEXPR_OP_ANY", "AEXPR_OP_ALL":
		return &ast.Quantified{At: at, Left: left, Array: l.expr(right), Operator: operator, All: kind == "AEXPR_OP_ALL"}
	case "AEXPR_DISTINCT", "AEXPR_NOT_DISTINCT":
		return negateIf(kind == "AEXPR_NOT_DISTINCT", &ast.DistinctFrom{At: at, Left: left, Right: l.expr(right)})
	case "AEXPR_NULLIF":
		return &ast.Call{At: at, Name: "nullif", Args: []ast.Expr{left, l.expr(right)}}
	case "AEXPR_IN":
		return negateIf(operator == "<>", &ast.In{At: at, Arg: left, List: l.exprs(right.get("items"))})
	default: // the four kinds of BETWEEN
		bounds := l.exprs(right.get("items"))
		between := &ast.Between{At: at, Arg: left, Low: bounds[0], High: bounds[1], Symmetric: strings.HasSuffix(kind, "_SYM")}
		return negateIf(strings.HasPrefix(kind, "AEXPR_NOT_"), between)
	}
}

func (l *lowerer) when(n *node) ast.When {
	return ast.When{Condition: l.expr(n.get("expr")), Result: l.expr(n.get("result"))}
}

var subLinkKinds = map[string]ast.SubLinkKind{
	"EXPR_SUBLINK": ast.ScalarRow, "EXISTS_SUBLINK": ast.ExistsRow, "ANY_SUBLINK": ast.AnyRow,
	"ALL_SUBLINK": ast.AllRows, "ARRAY_SUBLINK": ast.ArrayOfRows,
}

func (l *lowerer) subLink(at ast.At, n *node) *ast.SubLink {
	link := &ast.SubLink{At: at, Kind: subLinkKinds[n.str("subLinkType")]}
	if left := l.expr(n.get("testexpr")); left != nil {
		link.Left, link.Operator = []ast.Expr{left}, "="
		if row, ok := left.(*ast.Row); ok {
			link.Left = row.Fields
		}
		if operator := n.get("operName"); operator != nil {
			link.Operator = l.builtIn(n, operator)
		}
	}
	link.Query = l.query(n.get("subselect"))
	return link
}

// indirection lowers subscripts and the selection of fields.
func (l *lowerer) indirection(n *node) ast.Expr {
	e, steps := l.expr(n.get("arg")), n.get("indirection")
	for step := range steps.items() {
		slice := step.flag("is_slice")
		before, isSubscript := e.(*ast.Subscript)
		isSubscript = isSubscript && step != steps.first()
		switch {
		case !step.is("A_Indices"):
			e = &ast.Field{At: ast.At{Pos: e.Position()}, Arg: e, Name: name(step)}
			continue
		case slice && isSubscript || isSubscript && before.Slice:
			l.refuse(n, "a slice of a multidimensional array")
		}
		subscript := &ast.Subscript{At: ast.At{Pos: e.Position()}, Arg: e, Slice: slice}
		if slice {
			subscript.Low, subscript.High = l.expr(step.get("lidx")), l.expr(step.get("uidx"))
		} else {
			subscript.Low = l.expr(step.get("uidx"))
		}
		e = subscript
	}
	return e
}

func (l *lowerer) groupingSet(at ast.At, n *node) ast.Expr {
	kind := strings.ToLower(strings.TrimPrefix(n.str("kind"), "GROUPING_SET_"))
	if kind == "empty" {
		return &ast.Row{At: at}
	}
	return &ast.GroupingSet{At: at, Kind: kind, Members: l.exprs(n.get("content"))}
}

// collation accepts the names of the only collation that there is.
func (l *lowerer) collation(n *node) {
	if name := l.builtIn(n, n.get("collname")); name != "C" && name != "POSIX" && name != "default" && name != "ucs_basic" {
		l.refuse(n, "collation %q", name)
	}
}
