package engine

import (
	"context"
	"log/slog"
	"slices"

	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/system"
	"github.com/streamsql/streamsql/sqlerr"
)

// IsReady reports whether the views have caught up since Open, so that no reader waits for recovery.
// One that is failing does not count: the rest of the engine serves without it.
func (e *Engine) IsReady() bool {
	return !slices.ContainsFunc(e.runtime.State().Flows(), func(stored flow.Stored) bool { return stored.Flow.IsReplaying(e.opened) })
}

// Watch logs the views, sources and sinks that fail or recover, and a disk that is nearly full, until ctx ends.
func (e *Engine) Watch(ctx context.Context, log *slog.Logger) { system.Watch(ctx, e.runtime, log) }

// NoteError counts one that a protocol has sent to a client.
func (e *Engine) NoteError(err *sqlerr.Error) { e.runtime.Meter.Errors.WithLabelValues(err.Code).Inc() }

// NoteFailedLogin counts and logs one.
func (e *Engine) NoteFailedLogin(user, client string, cause *sqlerr.Error) {
	e.runtime.Meter.FailedLogins.Inc()
	slog.Warn("a login failed", "user", user, "client", client, "code", cause.Code, "cause", cause.Message)
}
