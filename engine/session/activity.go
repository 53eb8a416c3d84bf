package session

import (
	"context"
	"errors"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/connector/secret"
	"github.com/streamsql/streamsql/engine/activity"
	"github.com/streamsql/streamsql/sqlerr"
)

// A presence is how a session shows among the others, and the timers that would end it.
type presence struct {
	id                          uint32
	backend                     *activity.Backend
	idleTimer, transactionTimer *time.Timer
}

// ID returns the session's number, which PostgreSQL's clients call its process ID.
func (p *presence) ID() uint32 { return p.id }

// Attach lets timeouts and other sessions interrupt this one.
func (p *presence) Attach(c activity.Connection) {
	p.backend.Update(func(status *activity.Status) { status.Connection = c })
}

var (
	errTimeout            = sqlerr.New(pgerrcode.QueryCanceled, "canceling statement due to statement timeout")
	errLockTimeout        = sqlerr.New(pgerrcode.LockNotAvailable, "canceling statement due to lock timeout")
	errIdle               = sqlerr.New("57P05", "terminating connection due to idle-session timeout")
	errIdleInTransaction  = sqlerr.New("25P03", "terminating connection due to idle-in-transaction timeout")
	errTransactionTimeout = sqlerr.New("25P04", "terminating connection due to transaction timeout")
)

// Rest says that the session waits for its client, until Wake.
func (s *Session) Rest() {
	state, patience, cause := "idle", s.timeouts.idle, errIdle
	var began time.Time
	if s.Status() != Idle {
		state, patience, cause, began = "idle in transaction", s.timeouts.idleInTransaction, errIdleInTransaction, s.txn.began
	}
	if s.Status() == Failed {
		state = "idle in transaction (aborted)"
	}
	s.idleTimer = s.terminateAfter(patience, cause)
	now := s.runtime.Clock.Now()
	s.backend.Update(func(status *activity.Status) {
		status.State, status.StateChanged, status.TransactionStarted = state, now, began
	})
}

// Wake says that the client has sent something.
func (p *presence) Wake() { stop(&p.idleTimer) }

// announce says that a statement runs.
func (s *Session) announce(st *Statement) {
	began, now := s.transaction().began, s.runtime.Clock.Now()
	s.backend.Update(func(status *activity.Status) {
		status.State, status.Query = "active", st.text
		status.StateChanged, status.QueryStarted, status.TransactionStarted = now, now, began
	})
}

// terminateAfter returns no timer for no length.
func (p *presence) terminateAfter(length time.Duration, cause error) *time.Timer {
	if length == 0 {
		return nil
	}
	return time.AfterFunc(length, func() {
		if c := p.backend.Status().Connection; c != nil {
			c.Terminate(cause)
		}
	})
}

func stop(timer **time.Timer) {
	if *timer != nil {
		(*timer).Stop()
		*timer = nil
	}
}

// within fails with cause if do takes longer than some length, unless that is zero.
func within(ctx context.Context, length time.Duration, cause error, do func(context.Context) error) error {
	if length == 0 {
		return do(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, length, cause)
	defer cancel()
	err := do(ctx)
	if err != nil && errors.Is(context.Cause(ctx), cause) {
		return cause
	}
	return err
}

// shownQuery is the start of a session's SQL, without its secrets.
func shownQuery(status activity.Status) string {
	const mostBytes = 1023
	query := secret.SQL(status.Query)
	return strings.ToValidUTF8(query[:min(len(query), mostBytes)], "")
}

func init() {
	declareLive(12226, "pg_catalog.pg_stat_activity", `datid oid =99, datname name, pid int4, leader_pid int4 =null, usesysid oid,
		usename name, application_name text, client_addr inet, client_hostname text =null, client_port int4,
		backend_start timestamptz, xact_start timestamptz, query_start timestamptz, state_change timestamptz,
		wait_event_type text =null, wait_event text =null, state text, backend_xid xid =null, backend_xmin xid =null,
		query_id int8 =null, query text, backend_type text =client backend`, (*execution).listActivity)
}

func (x *execution) listActivity(rows *pgcatalog.Rows) error {
	for _, s := range x.runtime.Activity.List() {
		if rights := x.began.Rights; !rights.Inherits(s.Role) && !rights.Inherits(catalog.ReadAllStatsID) {
			rows.Add(s.Database, s.ID, s.Role, s.User, s.Application, nil, nil, nil, nil, nil, nil, nil, "<insufficient privilege>")
			continue
		}
		var host, port any
		if s.Connection != nil {
			if address, isTCP := s.Connection.RemoteAddr().(*net.TCPAddr); isTCP {
				host, port = address.IP.String(), address.Port
			}
		}
		rows.Add(s.Database, s.ID, s.Role, s.User, s.Application, host, port,
			s.Started, s.TransactionStarted, s.QueryStarted, s.StateChanged, s.State, shownQuery(s))
	}
	return nil
}
