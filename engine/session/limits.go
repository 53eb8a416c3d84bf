package session

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// A quota bounds what one session may have open, so that a client that leaks is told before the server suffers.
type quota struct {
	most       int
	what, cure string
}

var (
	preparedQuota  = quota{10_000, "prepared statements", "Close or DEALLOCATE those that are no longer needed."}
	portalQuota    = quota{1_000, "cursors and portals", "CLOSE those that are no longer needed."}
	savepointQuota = quota{100_000, "savepoints", "RELEASE those that are no longer needed."}
)

// admit refuses one more if there are as many as may be.
func (q quota) admit(open int) error {
	if open < q.most {
		return nil
	}
	return sqlerr.New(pgerrcode.ProgramLimitExceeded, "a session may have at most %d %s", q.most, q.what).WithHint("%s", q.cure)
}

// namedIn counts all but the unnamed one, which is reused.
func namedIn[T any](all map[string]*T) int {
	if all[""] != nil {
		return len(all) - 1
	}
	return len(all)
}
