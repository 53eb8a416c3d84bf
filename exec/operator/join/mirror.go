package join

import (
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
)

var mirroredKinds = map[plan.JoinKind]plan.JoinKind{plan.Inner: plan.Inner, plan.Left: plan.Right, plan.Right: plan.Left, plan.Full: plan.Full}

// CanMirror reports whether a join has a Mirror.
func CanMirror(join *plan.Join) bool { return mirroredKinds[join.Kind] != "" }

// Mirror returns the join that gives the same rows when the inputs of n change places.
func Mirror(env *kit.Env, n *plan.Node, join *plan.Join) *plan.Join {
	left, right := joinedKinds(env, n)
	moved := func(column int) int { return (column + len(right)) % (len(left) + len(right)) }
	mirror := &plan.Join{Kind: mirroredKinds[join.Kind], NullsMatch: join.NullsMatch}
	for _, column := range join.Columns {
		mirror.Columns = append(mirror.Columns, moved(column))
	}
	if join.Condition != nil {
		mirror.Condition = join.Condition.Rewrite(func(e *expr.Expr) *expr.Expr {
			if e.Op == expr.OpColumn {
				return expr.Column(moved(e.Index), e.Type)
			}
			return nil
		})
	}
	return mirror
}
