package grouped

import (
	"errors"
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// latest is the aggregate that gives the last time in a fragment.
const latest = 1

// A sessionAggregate keeps a group for each key and fragment. When no more rows can join a fragment,
// it moves into its key's next one if that continues the session, and otherwise is a finished session.
type sessionAggregate struct {
	windowed
	window.Session
	silent bool // finished sessions have been shown already

	// The fragments of the earliest stretch of time, once the watermark is past it, by their latest row.
	queue      []int32
	queueLasts []int64

	firsts, lasts   vector.Vector
	following       vector.Batch
	next            []int32
	from, into, end []int32
}

// NewSession returns the operator of session windows.
func NewSession(env *kit.Env, op *plan.SessionAggregate, input, output []vector.Kind) exec.Operator {
	s := &sessionAggregate{windowed: newWindowed(env, op.Groups, input[:op.Keys+1], output, 2), Session: op.Session}
	if op.Revision != (plan.Revision{}) {
		return newRevisingSessions(s, op.Revision)
	}
	return s
}

func (s *sessionAggregate) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	s.absorb(b)
	return nil
}

func (s *sessionAggregate) Advance(p exec.Progress, out exec.Emitter) error {
	s.watermark = p.Watermark
	for {
		if err := s.fillQueue(); err != nil {
			return err
		}
		due := 0
		for due < min(len(s.queue), vector.BatchRows) && s.Closes(s.queueLasts[due]) <= s.watermark {
			due++
		}
		if due == 0 {
			break
		}
		if err := s.retire(s.queue[:due], s.queueLasts[:due], out); err != nil {
			return err
		}
		s.queue, s.queueLasts = s.queue[due:], s.queueLasts[due:]
	}
	if s.groups.wasteful(s.StateRows()) {
		s.reschedule()
	}
	return kit.EmitRest(s.result, out)
}

func (s *sessionAggregate) reschedule() {
	s.compact(func(id int32) int64 { return s.groups.key(s.keys).Words[id] })
	s.queue = nil
}

func (s *sessionAggregate) fillQueue() error {
	if len(s.queue) > 0 {
		return nil
	}
	_, ids := s.agenda.TakeDue(s.watermark)
	if ids == nil {
		return nil
	}
	lasts, err := s.times(latest, ids, &s.lasts)
	if err != nil {
		return err
	}
	places := slices.Clone(vector.Identity(len(ids)))
	vector.NewOrder([]vector.SortKey{{}}, []vector.Kind{s.lasts.Kind}).Sort([]*vector.Vector{&s.lasts}, places)
	s.queue, s.queueLasts = make([]int32, len(ids)), make([]int64, len(ids))
	for i, place := range places {
		s.queue[i], s.queueLasts[i] = ids[place], lasts[place]
	}
	return nil
}

// retire closes fragments of one stretch of time, given with the times of their latest rows.
func (s *sessionAggregate) retire(ids []int32, lasts []int64, out exec.Emitter) error {
	s.next = s.shifted(s.groups.table.Keys, ids, s.Gap, s.next)
	next := s.next
	s.into = s.into[:0]
	for _, id := range next {
		if id != keytable.Absent {
			s.into = append(s.into, id)
		}
	}
	nextFirsts, err := s.times(earliest, s.into, &s.firsts)
	if err != nil {
		return err
	}
	s.from, s.into, s.end = s.from[:0], s.into[:0], s.end[:0]
	for i, id := range ids {
		s.close(id)
		joins := false
		if next[i] != keytable.Absent {
			joins, nextFirsts = s.Joins(lasts[i], nextFirsts[0]), nextFirsts[1:]
		}
		if !joins {
			s.end = append(s.end, id)
			continue
		}
		// The session so far may be large, so it stays where it is and the next fragment is copied.
		s.groups.swap(id, next[i])
		s.from, s.into = append(s.from, id), append(s.into, next[i])
	}
	s.groups.combine(s.into, s.groups.export(s.from))
	s.changed(s.into)
	if s.silent {
		return nil
	}
	if err := s.appendSessions(s.groups, s.end, 1); err != nil {
		return err
	}
	return kit.EmitFull(s.result, out)
}

// shifted returns the fragment that is shift later than each of the given rows of keys, where there is one. It reuses ids.
func (s *sessionAggregate) shifted(keys *vector.Batch, rows []int32, shift int64, ids []int32) []int32 {
	s.following.Gather(keys, rows)
	for i := range rows {
		s.following.Columns[s.keys].Words[i] += shift
	}
	return s.groups.table.Find(s.following.Columns, len(rows), ids)
}

// appendSessions adds to the result the given groups of g, each of which is a whole session.
func (s *sessionAggregate) appendSessions(g *groups, ids []int32, weight int64) error {
	if err := errors.Join(g.result(earliest, ids, &s.firsts), g.result(latest, ids, &s.lasts)); err != nil {
		return err
	}
	bounds := func(i int) (int64, int64) { return s.firsts.Words[i], s.lasts.Words[i] + s.Gap }
	keeper, keepsRows := g.accumulators[len(g.specs)-1].(aggregate.RowKeeper)
	if !keepsRows {
		return s.appendResults(g, ids, weight, bounds)
	}
	for i, home := range g.locate(ids) {
		start, end := bounds(i)
		for range keeper.AppendRows(home, s.result.Columns[s.keys+3:]) {
			for k := range s.keys {
				s.result.Columns[k].AppendRow(g.key(k), int(ids[i]))
			}
			kit.AppendWindow(s.result.Columns[s.keys:], start, end)
			s.result.Len++
		}
	}
	return nil
}

func (s *sessionAggregate) Resume(watermark int64) error {
	s.watermark = watermark
	lasts, err := s.times(latest, vector.Identity(s.groups.len()), new(vector.Vector))
	for id, last := range lasts {
		if s.Closes(last) <= watermark {
			s.close(int32(id))
		}
	}
	s.reschedule()
	return err
}

func (s *sessionAggregate) Due() int64 {
	if len(s.queue) > 0 {
		return s.Closes(s.queueLasts[0])
	}
	return max(s.agenda.Earliest(), min(s.watermark, window.End-1)+1) // a restore leaves the queue on the agenda
}

func (s *sessionAggregate) Deadline(horizon int64) (int64, error) {
	ids, err := s.openBefore(horizon)
	if err != nil || len(ids) == 0 {
		return window.Start, err
	}
	lasts, err := s.times(latest, ids, new(vector.Vector))
	if err != nil {
		return window.Start, err
	}
	return s.Closes(slices.Max(lasts)), nil
}
