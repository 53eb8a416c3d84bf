package operator

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

type project struct {
	kit.Stateless
	kit.Evaluator
	result vector.Batch
}

func newProject(env *kit.Env, op *plan.Project) (*project, error) {
	e, err := kit.NewEvaluator(env, op.Exprs...)
	return &project{Evaluator: e}, err
}

func (p *project) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	b, columns, err := p.Evaluate(b)
	if err != nil {
		return err
	}
	p.result = b.With(columns)
	return out.Emit(&p.result)
}

type filter struct {
	kit.Stateless
	kit.Evaluator
	columns          []int
	selected         []int32
	narrowed, result vector.Batch
}

func newFilter(env *kit.Env, op *plan.Filter) (*filter, error) {
	e, err := kit.NewEvaluator(env, op.Condition)
	return &filter{Evaluator: e, columns: op.Columns}, err
}

func (f *filter) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	b, condition, err := f.Evaluate(b)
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

type union struct{ kit.Stateless }

func (union) Restart() {}

func (union) Push(_ int, b *vector.Batch, out exec.Emitter) error { return out.Emit(b) }

type markLate struct {
	kit.Stateless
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
	return out.Emit(kit.Widened(&m.result, b, &m.late))
}

type clearLate struct {
	kit.Stateless
	result vector.Batch
}

func (o *clearLate) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	o.result = b.With(b.Columns)
	o.result.Met = nil
	return out.Emit(&o.result)
}

type sink struct {
	kit.Stateless
	exec.SinkWriter
	env *kit.Env
}

func newSink(env *kit.Env) (sink, error) {
	connection, err := env.OpenSink()
	return sink{SinkWriter: connection, env: env}, err
}

func (s sink) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	if s.env.Muted {
		return nil
	}
	return s.Write(b)
}
