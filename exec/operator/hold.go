package operator

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/vector"
)

// A hold keeps the sum of the changes since its last release.
type hold struct {
	kit.Ledger
	env     *kit.Env
	waiting kit.IDSet // in the order in which they came
}

func (h *hold) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	h.env.Stirred.Store(true)
	h.waiting.Add(h.Enter(b)...)
	return nil
}

func (h *hold) Advance(p exec.Progress, out exec.Emitter) error {
	if h.env.Cue == kit.Release || p.Ended {
		if err := h.Emit(h.waiting.List, 1, out); err != nil {
			return err
		}
		for _, id := range h.waiting.List {
			h.Set(id, 0)
		}
		h.waiting.Clear()
	}
	if h.Compact() {
		h.awaitAll()
	}
	return nil
}

func (h *hold) awaitAll() {
	h.waiting = kit.IDSet{}
	for id, weight := range h.Weights {
		if weight != 0 {
			h.waiting.Add(int32(id))
		}
	}
}

func (h *hold) Resume(int64) error {
	h.awaitAll()
	return nil
}
