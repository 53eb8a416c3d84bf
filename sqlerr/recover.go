package sqlerr

import (
	"log/slog"
	"runtime/debug"

	"github.com/jackc/pgerrcode"
)

// Recover, when deferred, turns a panic into an internal error, so that a bug ends one statement and not the server.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		slog.Error("internal error", "cause", cause, "stack", string(debug.Stack()))
		*err = New(pgerrcode.InternalError, "internal error: %v", cause)
	}
}
