package grouped

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// revisingSessions shows sessions that rows can still change, and takes them back when those do.
//
// Fragments are put together and freed as in a sessionAggregate, but silently and by the watermark less the lateness.
// So a session is a short chain of fragments, which is summed whenever it is shown or taken back.
type revisingSessions struct {
	*sessionAggregate
	plan.Revision
	shownAt int64 // the watermark when sessions were last shown

	pending kit.IDSet     // the fragments of sessions that are not shown, and may have to be
	closes  window.Agenda // the last fragment of each session that is waiting to close

	merged          *groups
	members, tails  []int32 // the fragments of the sessions to emit, and each one's session's last
	probe           vector.Batch
	found, adjacent []int32
}

func newRevisingSessions(s *sessionAggregate, revision plan.Revision) *revisingSessions {
	s.silent = true
	return &revisingSessions{
		sessionAggregate: s, Revision: revision, shownAt: window.Start,
		merged: newGroups(s.groups.table.Keys.Kinds(), s.groups.specs),
	}
}

func (r *revisingSessions) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	keys := b.With(b.Columns[:r.keys+1])
	for _, shift := range []int64{-r.Gap, 0, r.Gap} {
		r.adjacent = r.shifted(&keys, vector.Identity(b.Len), shift, r.adjacent)
		for _, id := range r.adjacent {
			if id == keytable.Absent || r.closed.Has(int(id)) || r.pending.Members.Has(int(id)) {
				continue
			}
			chain, closes := r.chain(id)
			if r.pending.Add(chain...); r.isShown(closes, r.shownAt) {
				r.list(chain)
			}
		}
	}
	if err := r.emitListed(-1, out); err != nil {
		return err
	}
	r.absorb(b)
	r.pending.Add(r.groups.ids...)
	return nil
}

func (r *revisingSessions) isShown(closes, watermark int64) bool {
	return r.Early || closes <= watermark
}

// time returns a fragment's earliest or latest. Neither can fail.
func (r *revisingSessions) time(aggregate int, id int32) int64 {
	times, _ := r.times(aggregate, []int32{id}, &r.firsts)
	return times[0]
}

// linked returns the fragment before or after one, if that is in the same session, or else keytable.Absent.
func (r *revisingSessions) linked(id int32, shift int64) int32 {
	r.found = r.shifted(r.groups.table.Keys, []int32{id}, shift, r.found)
	other := r.found[0]
	if other == keytable.Absent || r.closed.Has(int(other)) {
		return keytable.Absent
	}
	before, after := id, other
	if shift < 0 {
		before, after = other, id
	}
	if !r.Joins(r.time(latest, before), r.time(earliest, after)) {
		return keytable.Absent
	}
	return other
}

// chain returns the fragments of a fragment's session in order, and the watermark at which that closes.
func (r *revisingSessions) chain(id int32) (chain []int32, closes int64) {
	for before := id; before != keytable.Absent; before = r.linked(before, -r.Gap) {
		chain = append(chain, before)
	}
	slices.Reverse(chain)
	for after := r.linked(id, r.Gap); after != keytable.Absent; after = r.linked(after, r.Gap) {
		chain = append(chain, after)
	}
	return chain, r.Closes(r.time(latest, chain[len(chain)-1]))
}

func (r *revisingSessions) list(chain []int32) {
	for _, id := range chain {
		r.members, r.tails = append(r.members, id), append(r.tails, chain[len(chain)-1])
	}
}

func (r *revisingSessions) emitListed(weight int64, out exec.Emitter) error {
	r.merged.reset()
	for first := 0; first < len(r.members); first += vector.BatchRows {
		end := min(first+vector.BatchRows, len(r.members))
		r.probe.Gather(r.groups.table.Keys, r.tails[first:end])
		r.merged.combine(r.merged.find(r.probe.Columns, r.probe.Len), r.groups.export(r.members[first:end]))
	}
	r.members, r.tails = r.members[:0], r.tails[:0]
	for ids := range vector.Ranges(r.merged.len()) {
		if err := r.appendSessions(r.merged, ids, weight); err != nil {
			return err
		}
		for len(r.result.Weights) < r.result.Len {
			r.result.Weights = append(r.result.Weights, weight)
		}
		if err := kit.EmitRest(r.result, out); err != nil {
			return err
		}
	}
	return nil
}

func (r *revisingSessions) Advance(p exec.Progress, out exec.Emitter) error {
	if !p.EpochEnd && p.Watermark == r.shownAt {
		return nil
	}
	r.show(p.Watermark)
	if err := r.emitListed(1, out); err != nil {
		return err
	}
	before := r.groups.len()
	if err := r.sessionAggregate.Advance(exec.Progress{Watermark: window.Before(p.Watermark, r.Lateness)}, out); err != nil {
		return err
	}
	if r.groups.len() < before {
		r.rescheduleCloses()
	}
	return nil
}

// show lists the sessions that have changed or closed, and may be shown at the new watermark.
func (r *revisingSessions) show(watermark int64) {
	var done kit.IDSet
	consider := func(id int32) {
		if done.Members.Has(int(id)) || r.closed.Has(int(id)) {
			return
		}
		chain, closes := r.chain(id)
		done.Add(chain...)
		wasShown := !r.pending.Members.Has(int(id)) && r.isShown(closes, r.shownAt)
		if !r.isShown(closes, watermark) {
			r.closes.Add(closes, chain[len(chain)-1])
		} else if !wasShown {
			r.list(chain)
		}
	}
	for _, id := range r.pending.List {
		consider(id)
	}
	for _, due := r.closes.TakeDue(watermark); due != nil; _, due = r.closes.TakeDue(watermark) {
		for _, id := range due {
			consider(id)
		}
	}
	r.pending.Clear()
	r.shownAt = watermark
}

// rescheduleCloses follows a renumbering of the fragments.
func (r *revisingSessions) rescheduleCloses() {
	r.closes = window.Agenda{}
	for id := range int32(r.groups.len()) {
		if closes := r.Closes(r.time(latest, id)); !r.isShown(closes, r.shownAt) {
			r.closes.Add(closes, id)
		}
	}
}

func (r *revisingSessions) Resume(watermark int64) error {
	r.shownAt = watermark
	err := r.sessionAggregate.Resume(window.Before(watermark, r.Lateness))
	r.rescheduleCloses()
	return err
}

func (r *revisingSessions) Due() int64 { return r.closes.Earliest() }
