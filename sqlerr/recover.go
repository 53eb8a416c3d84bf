package sqlerr

import (
	"log/slog"
	"runtime/debug"

	"github.com/jackc/pgerrcode"
)

// Recover is deferred to turn a panic into an internal error, so that a bug ends one statement and not the server.
// A panic with an Error, from code that cannot return one, gives that.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		slog.Error("internal error", "cause", cause, "stack", string(debug.Stack()))
		*err = New(pgerrcode.InternalError, "internal error: %v", cause)
	}
}
