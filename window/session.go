package window

import "github.com/streamsql/streamsql/vector/datetime"

// A Session is windows that last until no row has come for Gap.
//
// Time is cut into fragments, Gap long. The rows of one fragment always share a session, and it can
// only go on into the very next fragment. So rows are aggregated by fragment, in any order, and
// sessions are put together as the watermark passes.
type Session struct{ Gap int64 }

// Fragment returns the end of the fragment that holds t. ok is false if t's session could not end at a timestamp.
func (s Session) Fragment(t int64) (end int64, ok bool) {
	return t - modulo(t, s.Gap) + s.Gap, t >= datetime.MinTimestamp && t < datetime.EndTimestamp-s.Gap
}

// Joins reports whether a row at next is in the session whose latest row so far is at last.
func (s Session) Joins(last, next int64) bool { return next <= last+s.Gap }

// Closes returns the first watermark at which no row can join the session whose latest row is at last.
func (s Session) Closes(last int64) int64 { return last + s.Gap + 1 }
