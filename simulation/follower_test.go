package simulation

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/vector"
)

// A follower is a subscriber that keeps a copy of a relation, and comes back after its last whole epoch.
type follower struct {
	*world
	relation string
	replica
	first replica // to go back to
	// shown has the digest of each epoch that has been whole. One that is sent again must have the same.
	shown  map[int]uint32
	latest int
	hangUp func()
}

// A replica is a relation's rows as of an epoch.
type replica struct {
	epoch  int
	counts map[string]int
	digest uint32
}

func (r replica) clone() replica {
	r.counts = maps.Clone(r.counts)
	return r
}

// subscribe adds a follower, or has one drop its connection and make another.
func (w *world) subscribe() {
	if n := w.rand.IntN(4); n < len(w.followers) {
		w.followers[n].listen()
		return
	}
	f := &follower{world: w, relation: pick(w.rand, w.tables...).name, replica: replica{counts: map[string]int{}}, shown: map[int]uint32{}, hangUp: func() {}}
	if w.rand.IntN(4) > 0 && len(w.views) > 0 {
		f.relation = pick(w.rand, w.views...).name
	}
	w.note("follow %s", f.relation)
	w.followers = append(w.followers, f)
	f.listen()
}

// unfollow ends the followers of relations that have been dropped or replaced.
func (w *world) unfollow(names []string) {
	for _, f := range slices.Clone(w.followers) {
		if !slices.Contains(names, f.relation) {
			continue
		}
		f.hangUp()
		w.followers = slices.DeleteFunc(w.followers, func(other *follower) bool { return other == f })
	}
}

// narrowed leaves out the columns that were added, so that a follower can go on after ADD COLUMN.
func narrowed(row string) string {
	values := strings.Split(row, "\t")
	return strings.Join(values[:min(len(values), 5)], "\t")
}

// listen follows in the background, until hangUp.
func (f *follower) listen() {
	f.hangUp()
	ctx, cancel := context.WithCancel(f.Context())
	var running sync.WaitGroup
	running.Go(func() {
		err := f.follow(ctx, nil)
		ends := []string{pgerrcode.DivisionByZero, pgerrcode.UndefinedTable, pgerrcode.ObjectNotInPrerequisiteState, pgerrcode.SerializationFailure}
		if ctx.Err() == nil && !f.isExcused(err) && !slices.Contains(ends, codeOf(err)) {
			f.Errorf("following %s: %v", f.relation, err)
		}
	})
	f.hangUp = func() {
		cancel()
		running.Wait()
	}
}

// follow subscribes. It ends at its first emission with the error given for that, if there is one.
func (f *follower) follow(ctx context.Context, emitted error) error {
	sql := "SUBSCRIBE " + f.relation
	if f.epoch > 0 {
		sql += fmt.Sprint(" AFTER ", f.epoch)
	}
	return f.connected(func(s *session.Session) error {
		return execute(ctx, s, sql+" WITH (progress)", &subscriber{follower: f, emitted: emitted})
	})
}

// check catches up, and then goes back to the first position and does so again.
func (f *follower) check(rows []string, failure error) {
	var want []string
	for _, row := range rows {
		want = append(want, narrowed(row))
	}
	f.catchUp(want, failure)
	if f.first.epoch > 0 {
		f.replica = f.first.clone()
		f.catchUp(want, failure)
	}
	f.listen()
}

func (f *follower) catchUp(want []string, failure error) {
	var err error
	for ; ; f.restart() {
		f.hangUp()
		if err = f.follow(f.Context(), session.ErrEnough); !f.isExcused(err) {
			break
		}
	}
	if codeOf(err) != codeOf(failure) {
		f.Fatalf("following %s after %d: got the error %v, and not %v", f.relation, f.epoch, err, failure)
	}
	var rows []string
	for row, count := range f.counts {
		rows = append(rows, slices.Repeat([]string{row}, max(count, 0))...)
	}
	if slices.Sort(rows); err == nil && !slices.Equal(rows, want) {
		f.Fatalf("the copy of %s is wrong: %s", f.relation, difference(rows, want))
	}
}

// apply takes an epoch that is whole.
func (f *follower) apply(epoch int, changes map[string]int) {
	if epoch < f.epoch || epoch == f.epoch && len(changes) > 0 {
		f.Errorf("%s: epoch %d came after %d was whole", f.relation, epoch, f.epoch)
	}
	for row, change := range changes {
		if f.counts[row] += change; change == 0 || f.counts[row] < 0 {
			f.Errorf("%s: epoch %d changes the row %.80q by %d, to %d", f.relation, epoch, row, change, f.counts[row])
		}
		f.digest += uint32(change) * crc32.ChecksumIEEE([]byte(row))
	}
	if digest, seen := f.shown[epoch]; seen && digest != f.digest || !seen && epoch < f.latest && len(changes) > 0 {
		f.Errorf("%s: epoch %d is not as it was shown before (it was shown: %t)", f.relation, epoch, seen)
	}
	if f.epoch, f.latest, f.shown[epoch] = epoch, max(f.latest, epoch), f.digest; f.first.epoch == 0 {
		f.first = f.clone()
	}
}

// A subscriber is one connection of a follower.
type subscriber struct {
	client
	follower *follower
	changes  map[string]int
	emitted  error
}

func (s *subscriber) Emitted() error { return s.emitted }

func (s *subscriber) Rows(b *vector.Batch) error {
	if s.follower.disk.cut.Load() {
		return errors.New("the power is cut")
	}
	s.rows = nil
	err := s.client.Rows(b)
	for _, line := range s.rows {
		fields := strings.SplitN(line, "\t", 3)
		if s.changes == nil {
			s.changes = map[string]int{}
		}
		switch fields[1] {
		case "+":
			s.changes[narrowed(fields[2])]++
		case "-":
			s.changes[narrowed(fields[2])]--
		default:
			epoch, _ := strconv.Atoi(fields[0])
			s.follower.apply(epoch, s.changes)
			s.changes = nil
		}
	}
	return err
}
