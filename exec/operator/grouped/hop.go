package grouped

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// fewPanes to a window are merged anew for each, which is quicker than keeping stacks.
const fewPanes = 8

// A hopAggregate keeps a group for each key and pane, until the watermark reaches the pane's last window.
//
// A pane is on the agenda for each of its windows in turn or, once it is in the stacks, only for its last.
type hopAggregate struct {
	windowed
	window.Hop
	merged *groups     // the panes of one window, by key; nil if a window has only one
	stacks *paneStacks // nil if they are not worth it
	loose  []int32
	loaded int // how many of the last groups have yet to be resumed
}

// NewHop returns the operator of tumbling, hopping and cumulating windows.
func NewHop(env *kit.Env, op *plan.HopAggregate, input, output []vector.Kind) exec.Operator {
	h := &hopAggregate{windowed: newWindowed(env, op.Groups, input[:op.Keys+2], output, 1), Hop: op.Hop}
	if op.Size > op.Slide {
		h.merged = newGroups(input[:op.Keys], op.Aggregates)
	}
	// The stacks hold a sum for each pane, which is too much if a sum is as large as its parts.
	if op.Size > fewPanes*op.Slide && (op.Cumulate || !slices.ContainsFunc(op.Aggregates, aggregate.Spec.KeepsValues)) {
		h.stacks = newPaneStacks(input[:op.Keys+1], op.Aggregates)
	}
	return h
}

func (h *hopAggregate) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	h.absorb(b)
	return nil
}

func (h *hopAggregate) firstEnds() []int64 { return h.groups.key(h.keys).Words }

func (h *hopAggregate) lastEnds() []int64 { return h.groups.key(h.keys + 1).Words }

func (h *hopAggregate) Due() int64 {
	if h.stacks != nil && h.stacks.last > h.watermark {
		return min(h.agenda.Earliest(), h.EndAfter(h.watermark))
	}
	return h.agenda.Earliest()
}

func (h *hopAggregate) Advance(p exec.Progress, out exec.Emitter) error {
	for end := h.Due(); end <= p.Watermark && end != window.End; end = h.Due() {
		if err := h.closeWindow(end, out); err != nil {
			return err
		}
	}
	if h.watermark = p.Watermark; h.groups.wasteful(h.StateRows()) {
		h.reschedule()
	}
	return kit.EmitRest(h.result, out)
}

func (h *hopAggregate) closeWindow(end int64, out exec.Emitter) error {
	_, due := h.agenda.TakeDue(end)
	h.watermark = end
	source, ids := h.groups, due
	if h.merged != nil {
		h.merge(end, due)
		source, ids = h.merged, vector.Identity(h.merged.len())
	}
	start := h.StartOf(end)
	for chunk := range slices.Chunk(ids, vector.BatchRows) {
		if err := h.appendResults(source, chunk, 1, func(int) (int64, int64) { return start, end }); err != nil {
			return err
		}
		if err := kit.EmitFull(h.result, out); err != nil {
			return err
		}
	}
	for _, id := range due {
		switch last := h.lastEnds()[id]; {
		case last == end:
			h.close(id)
		case h.stacks != nil && h.stacks.held.Members.Has(int(id)):
			h.agenda.Add(last, id)
		default:
			h.agenda.Add(h.EndAfter(end), id)
		}
	}
	return nil
}

// merge sums the panes of the window that ends at end, given those that the agenda had for it.
func (h *hopAggregate) merge(end int64, due []int32) {
	h.merged.reset()
	if h.stacks == nil {
		h.merged.pour(h.groups, due)
		return
	}
	h.stacks.slide(h.groups, end)
	var joining []int32
	h.loose = h.loose[:0]
	for _, id := range due {
		// A late row's pane leaves sooner than those around it, and would have the stacks rebuilt.
		if late := !h.Cumulate && h.lastEnds()[id]-h.firstEnds()[id] < h.Size-2*h.Slide; late {
			h.loose = append(h.loose, id)
		} else if !h.stacks.held.Members.Has(int(id)) {
			joining = append(joining, id)
		}
	}
	h.stacks.push(h.groups, joining)
	h.stacks.pourInto(h.merged)
	h.merged.pour(h.groups, h.loose)
}

func (h *hopAggregate) reschedule() {
	if h.stacks != nil {
		h.stacks.reset()
	}
	h.compact(h.nextEnd)
}

func (h *hopAggregate) nextEnd(id int32) int64 {
	if first := h.firstEnds()[id]; first > h.watermark {
		return first
	}
	return h.EndAfter(h.watermark)
}

func (h *hopAggregate) Load(part int, b *vector.Batch) error {
	known := h.groups.len()
	err := h.windowed.Load(part, b)
	h.loaded += h.groups.len() - known
	return err
}

func (h *hopAggregate) Resume(watermark int64) error {
	h.watermark = watermark
	for id := int32(h.groups.len() - h.loaded); int(id) < h.groups.len(); id++ {
		if h.lastEnds()[id] <= watermark {
			h.close(id)
		} else {
			h.agenda.Add(h.nextEnd(id), id)
		}
	}
	if h.loaded = 0; h.stacks != nil || h.groups.wasteful(h.StateRows()) {
		h.reschedule()
	}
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
