package operator

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A hopAggregate keeps a group for each key and pane, until the watermark reaches the pane's last window.
type hopAggregate struct {
	windowed
	window.Hop
	merged *groups // the panes of one window, by key; nil if a window has only one
	states vector.Batch
}

func newHopAggregate(env *Env, op *plan.HopAggregate, input, output []vector.Kind) *hopAggregate {
	h := &hopAggregate{windowed: newWindowed(env, op.Groups, input[:op.Keys+2], output, 1), Hop: op.Hop}
	if op.Size > op.Slide {
		h.merged = newGroups(input[:op.Keys], op.Aggregates)
	}
	return h
}

func (h *hopAggregate) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	h.absorb(b)
	return nil
}

func (h *hopAggregate) lastEnds() []int64 { return h.groups.key(h.keys + 1).Words }

func (h *hopAggregate) Advance(p exec.Progress, out exec.Emitter) error {
	h.watermark = p.Watermark
	for {
		end, panes := h.agenda.TakeDue(h.watermark)
		if panes == nil {
			break
		}
		if err := h.emitWindow(end, panes, out); err != nil {
			return err
		}
		for _, id := range panes {
			if h.lastEnds()[id] == end {
				h.close(id)
			} else {
				h.agenda.Add(end+h.Slide, id)
			}
		}
	}
	if h.groups.wasteful(h.StateRows()) {
		h.compact(h.nextEnd)
	}
	return emitRest(h.result, out)
}

func (h *hopAggregate) emitWindow(end int64, panes []int32, out exec.Emitter) error {
	source, ids := h.groups, panes
	if h.merged != nil {
		h.merge(panes)
		source, ids = h.merged, vector.Identity(h.merged.len())
	}
	for chunk := range slices.Chunk(ids, vector.BatchRows) {
		if err := h.appendResults(source, chunk, func(int) (int64, int64) { return end - h.Size, end }); err != nil {
			return err
		}
		if err := emitFull(h.result, out); err != nil {
			return err
		}
	}
	return nil
}

func (h *hopAggregate) merge(panes []int32) {
	h.merged.reset()
	for chunk := range slices.Chunk(panes, vector.BatchRows) {
		rows := h.groups.export(chunk)
		h.states.Columns = append(append(h.states.Columns[:0], rows.Columns[:h.keys]...), rows.Columns[h.keys+2:]...)
		h.merged.combine(h.merged.find(rows.Columns, rows.Len), &h.states)
	}
}

// nextEnd returns the end of the first window that an open pane has yet to feed.
func (h *hopAggregate) nextEnd(id int32) int64 {
	if first := h.groups.key(h.keys).Words[id]; first > h.watermark {
		return first
	}
	return h.EndAfter(h.watermark)
}

func (h *hopAggregate) Resume(watermark int64) error {
	h.watermark = watermark
	for id, last := range h.lastEnds() {
		if last <= watermark {
			h.close(int32(id))
		}
	}
	h.compact(h.nextEnd)
	return nil
}

func (h *hopAggregate) Deadline(horizon int64) (int64, error) {
	deadline := int64(window.Start)
	ids, err := h.openBefore(horizon)
	for _, id := range ids {
		deadline = max(deadline, h.lastEnds()[id])
	}
	return deadline, err
}
