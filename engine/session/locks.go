package session

import (
	"context"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/advisory"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A lockForm is what the name of an advisory function says.
type lockForm struct{ shared, forTransaction bool }

func defineLocks(set *kernel.Set) {
	for _, key := range []string{"(int8)", "(int4, int4)"} {
		for _, mode := range []struct{ suffix, lock string }{{"", "an exclusive lock"}, {"_shared", "a shared lock"}} {
			session, transaction := lockForm{mode.suffix != "", false}, lockForm{mode.suffix != "", true}
			rest := mode.suffix + key
			defineAction(set, "pg_advisory_lock"+rest+" void", "Waits for "+mode.lock+", and holds it until unlocked.", session.take)
			defineAction(set, "pg_advisory_xact_lock"+rest+" void", "Waits for "+mode.lock+", and holds it until the transaction ends.", transaction.take)
			defineAction(set, "pg_try_advisory_lock"+rest+" bool", "Takes "+mode.lock+" until unlocked, if it is free.", session.try)
			defineAction(set, "pg_try_advisory_xact_lock"+rest+" bool", "Takes "+mode.lock+" until the transaction ends, if it is free.", transaction.try)
			defineAction(set, "pg_advisory_unlock"+rest+" bool", "Gives up "+mode.lock+" once, if the session has it.", session.release)
		}
	}
	defineAction(set, "pg_advisory_unlock_all() void", "Gives up the session's locks, but those of its transaction.",
		func(x *execution, _ *kernel.Call) (int64, error) {
			x.unlockSession()
			return 0, nil
		})
}

func (f lockForm) hold(x *execution, c *kernel.Call) advisory.Hold {
	h := advisory.Hold{Key: advisory.Key{Number: c.Int(0)}, Session: x.id, Shared: f.shared}
	if c.Has(1) {
		h.Key = advisory.Key{Number: c.Int(0)<<32 | int64(uint32(c.Int(1))), Paired: true}
	}
	if f.forTransaction {
		x.transactionLocks++
		h.Serial = x.transactionLocks
	}
	return h
}

func (f lockForm) take(x *execution, c *kernel.Call) (int64, error) {
	return 0, within(x.ctx, x.timeouts.lock, errLockTimeout, func(ctx context.Context) error {
		return x.runtime.Locks.Take(ctx, f.hold(x, c))
	})
}

func (f lockForm) try(x *execution, c *kernel.Call) (int64, error) {
	return vector.BoolWord(x.runtime.Locks.Try(f.hold(x, c))), nil
}

func (f lockForm) release(x *execution, c *kernel.Call) (int64, error) {
	if x.runtime.Locks.Release(f.hold(x, c)) {
		return 1, nil
	}
	kind := "ExclusiveLock"
	if f.shared {
		kind = "ShareLock"
	}
	return x.decline(sqlerr.New(pgerrcode.Warning, "you don't own a lock of type %s", kind))
}

func (s *Session) unlockSession() {
	s.runtime.Locks.ReleaseWhere(s.id, func(h advisory.Hold) bool { return h.Serial == 0 })
}

// unlockTransaction gives up the transaction's advisory locks, but the first so many.
func (s *Session) unlockTransaction(kept int) {
	if s.transactionLocks > kept {
		s.transactionLocks = kept
		s.runtime.Locks.ReleaseWhere(s.id, func(h advisory.Hold) bool { return h.Serial > kept })
	}
}
