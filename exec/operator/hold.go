package operator

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/vector"
)

// A Cue marks a step with no rows, in which a trigger fires.
type Cue uint8

// The cues.
const (
	NoCue Cue = iota
	Release
	Reset
)

// A hold keeps the sum of the changes since its last release.
type hold struct {
	ledger
	env     *Env
	waiting groupSet // in the order in which they came
}

func (h *hold) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	h.env.Stirred.Store(true)
	h.waiting.add(h.enter(b)...)
	return nil
}

func (h *hold) Advance(p exec.Progress, out exec.Emitter) error {
	if h.env.Cue == Release || p.Ended {
		if err := h.emit(h.waiting.list, 1, out); err != nil {
			return err
		}
		for _, id := range h.waiting.list {
			h.set(id, 0)
		}
		h.waiting.clear()
	}
	if h.compact() {
		h.awaitAll()
	}
	return nil
}

func (h *hold) awaitAll() {
	h.waiting = groupSet{}
	for id, weight := range h.weights {
		if weight != 0 {
			h.waiting.add(int32(id))
		}
	}
}

func (h *hold) Resume(int64) error {
	h.awaitAll()
	return nil
}

// A resettingAggregate empties all its groups on cue. Its input retracts nothing.
type resettingAggregate struct {
	*updatingAggregate
	env *Env
}

func (r resettingAggregate) Push(input int, b *vector.Batch, out exec.Emitter) error {
	r.env.Stirred.Store(true)
	return r.updatingAggregate.Push(input, b, out)
}

func (r resettingAggregate) Advance(p exec.Progress, out exec.Emitter) error {
	if r.env.Cue == Reset {
		for ids := range vector.Ranges(r.groups.len()) {
			if err := r.empty(ids); err != nil {
				return err
			}
		}
	}
	return r.updatingAggregate.Advance(p, out)
}
