package session

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/engine/activity"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// An action is a function that acts on its session, or on another, for one row. It returns the row's word.
type action func(*execution, *kernel.Call) (int64, error)

// actions lets a statement's workers act one at a time. None of them may call the client, so warnings wait.
type actions struct {
	acting   sync.Mutex
	warnings []*sqlerr.Error
}

const acts = kernel.ReadsCatalog | kernel.Volatile

func executionOf(c *kernel.Call) *execution { return pgcatalog.Of(c).Statement.(*execution) }

func (do action) kernel() kernel.Kernel {
	return kernel.Words(func(c *kernel.Call) (int64, error) {
		x := executionOf(c)
		x.acting.Lock()
		defer x.acting.Unlock()
		return do(x, c)
	})
}

func defineAction(set *kernel.Set, signature, doc string, do action) {
	set.Define(signature, doc, acts, do.kernel())
}

func init() {
	expr.Extend(func(set *kernel.Set) {
		set.Define("pg_backend_pid() int4", "The session's number.", acts|kernel.Safe,
			kernel.Words(func(c *kernel.Call) (int64, error) { return int64(executionOf(c).id), nil }))
		set.Define("set_config(text, text, bool) text", "Sets a parameter, for the transaction alone if asked, and gives its value.",
			acts|kernel.SeesNulls, action(setConfig).kernel())
		set.Define("current_setting(text, bool?) text", "A parameter's value or, if there is none and that is allowed, NULL.", acts, action(currentSetting).kernel())
		defineAction(set, "pg_sleep(float8) void", "Waits for so many seconds.", sleep)
		defineAction(set, "pg_cancel_backend(int4) bool", "Cancels the statement that a session is running.",
			interrupt("cancel query", activity.Connection.Cancel))
		defineAction(set, "pg_terminate_backend(int4) bool", "Ends a session.",
			interrupt("terminate process", func(c activity.Connection) { c.Terminate(ErrTerminated) }))
		defineLocks(set)
	})
}

// ErrTerminated is the last that the client of a session hears when another ends it, or the server stops.
var ErrTerminated = sqlerr.New(pgerrcode.AdminShutdown, "terminating connection due to administrator command")

// decline returns false, with a warning.
func (x *execution) decline(warning *sqlerr.Error) (int64, error) {
	const mostWarnings = 1000
	if len(x.warnings) < mostWarnings {
		x.warnings = append(x.warnings, warning)
	}
	return 0, nil
}

func (x *execution) sendWarnings() (err error) {
	for ; err == nil && len(x.warnings) > 0; x.warnings = x.warnings[1:] {
		err = x.Notice(x.warnings[0])
	}
	return err
}

func setConfig(x *execution, c *kernel.Call) (int64, error) {
	if c.IsNull(0) {
		return 0, sqlerr.New(pgerrcode.NullValueNotAllowedDataException, "SET requires parameter name")
	}
	set := &ast.Set{Name: string(c.Text(0)), Value: string(c.Text(1)), Reset: c.IsNull(1), Local: !c.IsNull(2) && c.Int(2) != 0}
	x.transaction() // a cursor WITH HOLD may have outlived its own
	if err := x.apply(set); err != nil {
		return 0, err
	}
	value, err := x.CurrentSetting(set.Name)
	return c.Out.StoreBytes([]byte(value)), err
}

// currentSetting is for names that vary by row. The binder makes a constant of any other call.
func currentSetting(x *execution, c *kernel.Call) (int64, error) {
	value, err := x.CurrentSetting(string(c.Text(0)))
	if err != nil && c.IntOr(1, 0) != 0 {
		c.SetNull()
		return 0, nil
	}
	return c.Out.StoreBytes([]byte(value)), err
}

func sleep(x *execution, c *kernel.Call) (int64, error) {
	const longest = math.MaxInt32
	if seconds := c.Float(0); seconds > 0 {
		select {
		case <-time.After(time.Duration(min(seconds, longest) * float64(time.Second))):
		case <-x.ctx.Done():
			return 0, context.Cause(x.ctx)
		}
	}
	return 0, nil
}

func interrupt(verb string, signal func(activity.Connection)) action {
	return func(x *execution, c *kernel.Call) (int64, error) {
		target, found := x.runtime.Activity.Find(uint32(c.Int(0)))
		if !found || target.Connection == nil {
			return x.decline(sqlerr.New(pgerrcode.Warning, "PID %d is not a PostgreSQL backend process", c.Int(0)))
		}
		if !x.maySignal(target.Role) {
			return 0, permit.ErrDenied("permission denied to %s", verb).
				WithDetail("That takes the privileges of its role or of pg_signal_backend, and for a superuser's, a superuser.")
		}
		signal(target.Connection)
		return 1, context.Cause(x.ctx) // it may be the session's own
	}
}

func (x *execution) maySignal(role catalog.ID) bool {
	rights := x.began.Rights
	return rights.Superuser || !x.authority().RightsOf(role).Superuser && (rights.Inherits(role) || rights.Inherits(catalog.SignalBackendID))
}
