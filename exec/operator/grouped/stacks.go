package grouped

import (
	"cmp"
	"slices"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// paneStacks sum the panes of a sliding window in constant time for each key, with nothing to undo.
//
// Panes join the back, which is one sum for each key. When one of those must leave, all are moved to the front,
// where each is summed with the panes of its key that outlast it. A window is then a key's back and the first
// of its front that has not left. They hold only copies, so they are not saved.
//
// The panes' groups have the key, and then their first and last window end.
type paneStacks struct {
	held kit.IDSet // the panes, some of which may have left
	last int64     // the latest window that any feeds

	back      *groups
	backLeave int64 // the earliest last window in it

	front *groups // by key and last window
	next  []int32 // of each group in the front, the one after it for its key, or -1
	heads []int32

	touched kit.IDSet
	sums    vector.Batch
	lasts   vector.Vector
}

// newPaneStacks takes the kinds of the key and then of a time.
func newPaneStacks(kinds []vector.Kind, specs []aggregate.Spec) *paneStacks {
	keys := len(kinds) - 1
	s := &paneStacks{back: newGroups(kinds[:keys], specs), front: newGroups(kinds, specs), lasts: vector.Vector{Kind: kinds[keys]}}
	s.reset()
	return s
}

func (s *paneStacks) reset() {
	s.held.Clear()
	s.back.reset()
	s.front.reset()
	s.last, s.backLeave, s.next, s.heads = window.Start, window.End, s.next[:0], s.heads[:0]
}

func lastWindows(panes *groups) []int64 { return panes.key(panes.keys() - 1).Words }

func (s *paneStacks) push(panes *groups, ids []int32) {
	s.held.Add(ids...)
	s.back.pour(panes, ids)
	lasts := lastWindows(panes)
	for _, id := range ids {
		s.last, s.backLeave = max(s.last, lasts[id]), min(s.backLeave, lasts[id])
	}
}

// slide drops the panes whose last window is before the one that ends at end.
func (s *paneStacks) slide(panes *groups, end int64) {
	if s.backLeave < end {
		s.flip(panes, end)
	}
	lasts, kept := lastWindows(s.front), s.heads[:0]
	for _, head := range s.heads {
		for head >= 0 && lasts[head] < end {
			head = s.next[head]
		}
		if head >= 0 {
			kept = append(kept, head)
		}
	}
	s.heads = kept
}

func (s *paneStacks) flip(panes *groups, end int64) {
	lasts, last := lastWindows(panes), s.last
	staying := slices.DeleteFunc(slices.Clone(s.held.List), func(id int32) bool { return lasts[id] < end })
	slices.SortFunc(staying, func(a, b int32) int { return cmp.Compare(lasts[b], lasts[a]) })
	s.reset()
	s.last = last
	s.held.Add(staying...)
	for len(staying) > 0 {
		n := 1
		for n < len(staying) && lasts[staying[n]] == lasts[staying[0]] {
			n++
		}
		s.stack(panes, staying[:n], lasts[staying[0]])
		staying = staying[n:]
	}
	s.back.reset()
}

// stack puts panes with one last window on the front. The back is borrowed for the running sums, and numbers the keys.
func (s *paneStacks) stack(panes *groups, ids []int32, last int64) {
	s.touched.Clear()
	for chunk := range slices.Chunk(ids, vector.BatchRows) {
		s.back.pour(panes, chunk)
		s.touched.Add(s.back.ids...)
	}
	for len(s.heads) < s.back.len() {
		s.heads = append(s.heads, -1)
	}
	for keys := range slices.Chunk(s.touched.List, vector.BatchRows) {
		rows := s.back.export(keys)
		for i := range s.lasts.Resize(len(keys)) {
			s.lasts.Words[i] = last
		}
		s.sums.Columns = slices.Insert(append(s.sums.Columns[:0], rows.Columns...), s.back.keys(), &s.lasts)
		nodes := s.front.find(s.sums.Columns, len(keys))
		s.front.combine(nodes, &s.sums)
		for i, key := range keys {
			s.next, s.heads[key] = append(s.next, s.heads[key]), nodes[i]
		}
	}
}

func (s *paneStacks) pourInto(sums *groups) {
	sums.pour(s.front, s.heads)
	sums.pour(s.back, vector.Identity(s.back.len()))
}
