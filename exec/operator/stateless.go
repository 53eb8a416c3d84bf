package operator

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// An evaluator computes expressions over the rows that do not fail them.
type evaluator struct {
	guard
	program *expr.Program
}

func newEvaluator(env *Env, exprs ...*expr.Expr) (evaluator, error) {
	program, err := expr.Compile(exprs, env.Zone)
	return evaluator{guard: guard{env: env}, program: program}, err
}

func (e *evaluator) evaluate(b *vector.Batch) (rows *vector.Batch, results []*vector.Vector, err error) {
	rows, err = e.attempt(b, func(b *vector.Batch) (err error) {
		if b.Len > 0 {
			results, err = e.program.Run(b)
		}
		return err
	})
	return rows, results, err
}

// Restart implements exec.Restartable: a program keeps nothing of its rows.
func (*evaluator) Restart() {}

type project struct {
	stateless
	evaluator
	result vector.Batch
}

func newProject(env *Env, op *plan.Project) (*project, error) {
	e, err := newEvaluator(env, op.Exprs...)
	return &project{evaluator: e}, err
}

func (p *project) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	b, columns, err := p.evaluate(b)
	if err != nil {
		return err
	}
	p.result = b.With(columns)
	return out.Emit(&p.result)
}

type filter struct {
	stateless
	evaluator
	columns          []int
	selected         []int32
	narrowed, result vector.Batch
}

func newFilter(env *Env, op *plan.Filter) (*filter, error) {
	e, err := newEvaluator(env, op.Condition)
	return &filter{evaluator: e, columns: op.Columns}, err
}

func (f *filter) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	b, condition, err := f.evaluate(b)
	if err != nil || b.Len == 0 {
		return err
	}
	f.selected = condition[0].Selected(f.selected)
	f.narrowed = b.With(b.Pick(f.columns, f.narrowed.Columns))
	if len(f.selected) == b.Len {
		return out.Emit(&f.narrowed)
	}
	f.result.Gather(&f.narrowed, f.selected)
	return out.Emit(&f.result)
}

type union struct{ stateless }

func (union) Restart() {}

func (union) Push(_ int, b *vector.Batch, out exec.Emitter) error { return out.Emit(b) }

type markLate struct {
	stateless
	time   int
	late   vector.Vector
	result vector.Batch
}

func (m *markLate) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	m.late.Kind = vector.Bool
	late := m.late.Resize(b.Len)
	clear(late)
	for row, met := range b.Met {
		late[row] = vector.BoolWord(b.Columns[m.time].Words[row] < met)
	}
	return out.Emit(widened(&m.result, b, &m.late))
}

type clearLate struct {
	stateless
	result vector.Batch
}

func (o *clearLate) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	o.result = b.With(b.Columns)
	o.result.Met = nil
	return out.Emit(&o.result)
}

type sink struct {
	stateless
	exec.SinkWriter
	env *Env
}

func newSink(env *Env) (sink, error) {
	connection, err := env.OpenSink()
	return sink{SinkWriter: connection, env: env}, err
}

func (s sink) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	if s.env.Muted {
		return nil
	}
	return s.Write(b)
}
