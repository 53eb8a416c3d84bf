package bind

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
)

// lookupTable returns the right side of a join if that is to be read as it is when each left row arrives, or nil.
func lookupTable(join *ast.Join) *ast.TableRef {
	if table, ok := join.Right.(*ast.TableRef); ok && table.Current && !join.Asof && (join.Kind == ast.InnerJoin || join.Kind == ast.LeftJoin) {
		return table
	}
	return nil
}

func errMisplacedLookup(table *ast.TableRef) error {
	return sqlerr.Unsupported("FOR SYSTEM_TIME AS OF anywhere but on the right of an inner or left join").At(table.Name.Pos)
}

// joinLookup is only for a lasting query. In a snapshot every table is as it is now.
func (b *block) joinLookup(join *ast.Join, left, right *logical.Node, on *expr.Expr) {
	pos := lookupTable(join).Name.Pos
	scan, stored := right.Op.(*logical.Scan)
	if !stored {
		panic(sqlerr.Unsupported("FOR SYSTEM_TIME AS OF on a view or WITH query").At(pos).WithHint("Make it a materialized view."))
	}
	b.forbidSubqueries(join, "a lookup join")
	scan.First = true
	b.node = logical.New(&logical.Join{Kind: plan.JoinKind(join.Kind), Conditions: []*expr.Expr{on}, Lookup: true, Pos: pos}, left, right)
}

func (b *block) forbidSubqueries(join *ast.Join, kind string) {
	if len(b.deferred) > 0 {
		panic(sqlerr.Unsupported("a subquery in the condition of %s", kind).At(join.On.Position()))
	}
}

func (b *block) joinAsof(join *ast.Join, left, right *logical.Node, on *expr.Expr) {
	b.forbidSubqueries(join, "an ASOF JOIN")
	op, leftColumns, rightColumns := &logical.Join{Kind: plan.JoinKind(join.Kind), Pos: join.On.Position()}, left.Outputs(), right.Outputs()
	if right.Free().Meets(leftColumns) {
		panic(sqlerr.Unsupported("a LATERAL reference in an ASOF JOIN").At(op.Pos))
	}
	for _, e := range logical.Conjuncts(on) {
		l, operator, r := logical.ComparedSides(e, leftColumns, rightColumns)
		switch {
		case rightColumns.Covers(logical.ColumnsIn(e)):
			right = logical.Where(right, e)
		case operator == "=" || operator == expr.NameNotDistinct:
			op.Conditions = append(op.Conditions, e)
		case operator != "" && op.Asof == "":
			var leftTime, rightTime []logical.Column
			left, leftTime = b.Compute(left, l)
			right, rightTime = b.Compute(right, r)
			op.Asof, op.Times = operator, [2]logical.Column{leftTime[0], rightTime[0]}
		default:
			panic(sqlerr.Unsupported("an ASOF JOIN on more than equalities, one inequality and conditions on its right side").At(op.Pos).
				WithHint("Put other conditions in WHERE."))
		}
	}
	if op.Asof == "" {
		panic(errorAt(op.Pos, pgerrcode.SyntaxError, "ASOF JOIN needs an inequality between its two sides, such as a.ts >= b.ts"))
	}
	b.node = logical.New(op, left, right)
}
