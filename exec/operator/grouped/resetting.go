package grouped

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/vector"
)

// A resettingAggregate empties all its groups on cue. Its input retracts nothing.
type resettingAggregate struct {
	*updatingAggregate
	env *kit.Env
}

func (r resettingAggregate) Push(input int, b *vector.Batch, out exec.Emitter) error {
	r.env.Stirred.Store(true)
	return r.updatingAggregate.Push(input, b, out)
}

func (r resettingAggregate) Advance(p exec.Progress, out exec.Emitter) error {
	if r.env.Cue == kit.Reset {
		for ids := range vector.Ranges(r.groups.len()) {
			if err := r.empty(ids); err != nil {
				return err
			}
		}
	}
	return r.updatingAggregate.Advance(p, out)
}
