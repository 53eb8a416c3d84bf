package runtime

import "github.com/streamsql/streamsql/storage"

// adoptBackup makes a backup, at its first start, a history of its own. The original has gone on to number other
// epochs, and so may another copy. So this one leaps to the microseconds since 1970, which none of those can have
// reached, and honours no subscriber's position from before.
func (r *Runtime) adoptBackup() error {
	if r.Store.Saved(storage.BackupMark) == nil {
		return nil
	}
	s := *r.State()
	s.Epoch = max(s.Epoch+1, storage.Epoch(max(r.Clock.Now().UnixMicro(), 0)))
	r.restored = s.Epoch
	r.state.Store(&s)
	if err := r.saveBase(); err != nil {
		return err
	}
	return r.Store.Discard(storage.BackupMark)
}
