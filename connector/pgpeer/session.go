package pgpeer

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
)

// A Session is a connection. The errors of its own methods have been through Explain.
type Session struct{ *pgconn.PgConn }

// Run runs statements that have no parameters.
func (s *Session) Run(ctx context.Context, sql string) error {
	return Explain(s.Exec(ctx, sql).Close())
}

// Query returns the rows of one statement as text, which is empty for a NULL.
func (s *Session) Query(ctx context.Context, sql string, args ...string) ([][]string, error) {
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = []byte(arg)
	}
	result := s.ExecParams(ctx, sql, values, nil, nil, nil).Read()
	rows := make([][]string, len(result.Rows))
	for i, row := range result.Rows {
		for _, value := range row {
			rows[i] = append(rows[i], string(value))
		}
	}
	return rows, Explain(result.Err)
}

// A Relation is what a name stands for. Its Schema and Name are quoted, and the Name has the schema in it.
type Relation struct{ OID, Schema, Name string }

// Find looks up a name as SQL would spell it.
func (s *Session) Find(ctx context.Context, name string) (Relation, error) {
	rows, err := s.Query(ctx, `SELECT oid, relnamespace::regnamespace, format('%s.%I', relnamespace::regnamespace, relname)
		FROM pg_class WHERE oid = $1::text::regclass`, name)
	if err != nil {
		return Relation{}, err
	}
	if len(rows) == 0 { // any number is a regclass
		return Relation{}, sqlerr.New(pgerrcode.UndefinedTable, prefix+"relation %q does not exist", name)
	}
	return Relation{rows[0][0], rows[0][1], rows[0][2]}, nil
}

// End closes the session, if there is one, which undoes any open transaction.
func (s *Session) End() {
	if s != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = s.Close(ctx) // the socket is closed whatever the error
	}
}

// prefix tells the other server's errors from ours, which are worded alike.
const prefix = "PostgreSQL: "

// Explain keeps the SQLSTATE of a refusal, and makes an Outage of all that may pass by itself. It returns nil for nil.
func Explain(err error) error {
	if _, ours := errors.AsType[*sqlerr.Error](err); ours || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	if !answered {
		return exec.Outage("cannot reach PostgreSQL: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	explained := &sqlerr.Error{Code: refusal.Code, Message: prefix + refusal.Message, Detail: refusal.Detail, Hint: refusal.Hint}
	if code := refusal.Code; pgerrcode.IsOperatorIntervention(code) || pgerrcode.IsTransactionRollback(code) ||
		code == pgerrcode.ObjectInUse || code == pgerrcode.LockNotAvailable || code == pgerrcode.TooManyConnections {
		explained.Code = pgerrcode.ConnectionFailure
	}
	return explained
}

// Is reports whether an error has a SQLSTATE.
func Is(err error, code string) bool { return err != nil && sqlerr.From(err).Code == code }
