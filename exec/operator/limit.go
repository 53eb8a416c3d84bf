package operator

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A limit keeps only how many rows it has seen.
type limit struct {
	*plan.Limit
	seen   int64
	result vector.Batch
}

func (l *limit) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	first, end := min(max(l.Offset-l.seen, 0), int64(b.Len)), int64(b.Len)
	if l.Count != plan.None {
		end = first + min(end-first, l.remaining())
	}
	l.seen += end
	l.result.Gather(b, vector.Identity(b.Len)[first:end])
	if err := out.Emit(&l.result); err != nil {
		return err
	}
	return l.Advance(exec.Progress{}, out)
}

func (l *limit) remaining() int64 { return l.Count - max(l.seen-l.Offset, 0) }

func (l *limit) Advance(exec.Progress, exec.Emitter) error {
	if l.Count != plan.None && l.remaining() == 0 {
		return exec.ErrSatisfied
	}
	return nil
}

func (l *limit) Restart() { l.seen = 0 }

func (l *limit) StateRows() int { return int(min(l.seen, 1)) }

func (l *limit) Save(_ bool, write func(int, *vector.Batch) error) error {
	if l.seen == 0 {
		return nil
	}
	return write(0, &vector.Batch{Len: 1, Weights: []int64{l.seen}})
}

func (l *limit) Load(_ int, b *vector.Batch) error {
	l.seen = b.Weight(b.Len - 1)
	return nil
}

func (*limit) Resume(int64) error { return nil }
