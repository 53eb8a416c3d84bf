package kit

import (
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/vector"
)

// An Evaluator computes expressions over the rows that do not fail them.
type Evaluator struct {
	guard
	program *expr.Program
}

// NewEvaluator compiles some expressions.
func NewEvaluator(env *Env, exprs ...*expr.Expr) (Evaluator, error) {
	program, err := expr.Compile(exprs, env.Zone)
	return Evaluator{guard: guard{env: env}, program: program}, err
}

// Evaluate returns the rows of b that did not fail, and the results for those.
func (e *Evaluator) Evaluate(b *vector.Batch) (rows *vector.Batch, results []*vector.Vector, err error) {
	rows, err = e.attempt(b, func(b *vector.Batch) (err error) {
		if b.Len > 0 {
			results, err = e.program.Run(b)
		}
		return err
	})
	return rows, results, err
}

// Kept lists the rows of the last batch that did not fail.
func (e *Evaluator) Kept() []int32 { return e.kept }

// Mute discards failures until restore is called.
func (e *Evaluator) Mute() (restore func()) {
	env := e.env
	e.env = &Env{Zone: env.Zone, Failures: new(Failures)}
	return func() { e.env = env }
}

// Restart implements exec.Restartable: a program keeps nothing of its rows.
func (*Evaluator) Restart() {}

// A guard runs computations that some rows may fail.
type guard struct {
	env  *Env
	rows vector.Batch
	// kept lists the rows of the last batch that did not fail.
	kept []int32
}

// attempt runs compute, which must have no effect but its result, and returns the rows on which it last ran:
// b, or those of b that did not fail.
func (g *guard) attempt(b *vector.Batch, compute func(*vector.Batch) error) (*vector.Batch, error) {
	g.kept = vector.Identity(b.Len)
	err := compute(b)
	if err == nil || g.env.Failures == nil {
		return b, err
	}
	g.kept = nil
	if err := g.bisect(b, vector.Identity(b.Len), compute); err != nil {
		return nil, err
	}
	g.rows.Gather(b, g.kept)
	return &g.rows, compute(&g.rows)
}

func (g *guard) bisect(b *vector.Batch, rows []int32, compute func(*vector.Batch) error) error {
	g.rows.Gather(b, rows)
	err := compute(&g.rows)
	if err == nil {
		g.kept = append(g.kept, rows...)
		return nil
	}
	if len(rows) == 1 {
		return g.env.Fail(err, b, int(rows[0]))
	}
	if err := g.bisect(b, rows[:len(rows)/2], compute); err != nil {
		return err
	}
	return g.bisect(b, rows[len(rows)/2:], compute)
}
