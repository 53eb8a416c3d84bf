package runtime

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/storage"
)

// Age tells the time to those of some streams whose rows as of an epoch would then expire, and reports whether there were any.
// Another caller's tick does not count until that epoch has it.
func (r *Runtime) Age(epoch storage.Epoch, ids []catalog.ID) (aged bool, err error) {
	var due []catalog.ID
	for _, id := range ids {
		e := r.State().entry(id)
		if e == nil {
			continue
		}
		if needs, err := e.journaled.NeedsClock(epoch, r.now()); err != nil {
			return false, err
		} else if needs {
			due = append(due, id)
		}
	}
	if len(due) > 0 {
		_, _, err = r.Tick(due)
	}
	return len(due) > 0, err
}

// expire frees the expired rows of streams that nobody can still need, and reports whether there were any.
func (r *Runtime) expire() (freed bool, err error) {
	var streams []catalog.ID
	s := r.State()
	for id, e := range s.entries.Scan {
		if e.view == nil && s.Catalog.ByID(id).Retention > 0 {
			streams = append(streams, id)
		}
	}
	if _, err := r.Age(s.Epoch, streams); err != nil {
		return false, err
	}
	for _, id := range streams {
		own, err := s.entry(id).journaled.Expire(r.horizon(id))
		if err != nil {
			return false, err
		}
		freed = freed || own
	}
	return freed, nil
}
