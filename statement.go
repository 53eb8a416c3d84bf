package streamsql

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/internal/mapping"
	"github.com/streamsql/streamsql/internal/sqltext"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

const dialectSetting = "sql_dialect"

var errSeveral = sqlerr.New(pgerrcode.SyntaxError, "SQL that has arguments, or whose rows are read, must be one statement")

func execOn(ctx context.Context, r Runner, sql string, args []any) (changed int64, err error) {
	err = r.run(ctx, func(ctx context.Context, s *Session) error {
		statements, values, err := s.prepare(sql, args)
		if err != nil {
			return err
		}
		tag, err := s.execute(ctx, statements, values, s.client())
		if err == nil {
			err = s.commit(ctx, tag)
		}
		if err == nil {
			changed = changedBy(tag)
		}
		return err
	})
	return changed, err
}

func changedBy(tag string) int64 {
	words := strings.Fields(tag)
	if len(words) == 0 || !slices.Contains([]string{"INSERT", "UPDATE", "DELETE"}, words[0]) {
		return 0
	}
	rows, _ := strconv.ParseInt(words[len(words)-1], 10, 64) // these tags end with it
	return rows
}

// prepare parses SQL, and gives its arguments the types that it needs.
func (s *Session) prepare(sql string, args []any) ([]*session.Statement, []*vector.Vector, error) {
	statements, err := s.inner.Parse(sql)
	if err != nil || len(args) == 0 {
		return statements, nil, err
	}
	if len(statements) != 1 {
		return nil, nil, errSeveral
	}
	if s.inner.Setting(dialectSetting) != "mysql" { // whose parameters have no numbers
		if err := sqltext.CheckArguments(sql, len(args)); err != nil {
			return nil, nil, err
		}
	}
	values, err := s.bind(statements[0], args)
	return statements, values, err
}

func (s *Session) bind(st *session.Statement, args []any) (values []*vector.Vector, err error) {
	values, declared := make([]*vector.Vector, len(args)), make([]vector.Kind, len(args))
	for i, arg := range args {
		if values[i], err = mapping.Value(arg); err != nil {
			return nil, sqlerr.From(err).WithWhere("argument $%d", i+1)
		}
		declared[i] = values[i].Kind
	}
	d, err := s.inner.Describe(st, declared)
	if err != nil {
		return nil, err
	}
	if len(d.Params) != len(args) {
		return nil, sqltext.ErrArguments(len(d.Params), len(args))
	}
	for i, value := range values {
		if value.Kind != vector.Unknown {
			continue
		}
		typed := vector.New(d.Params[i])
		if values[i] = typed; value.IsNull(0) {
			typed.AppendNull()
			continue
		}
		word, err := form.TextParser(typed.Kind.Type(), s.inner.Zone())(typed, value.Bytes(0))
		if err != nil {
			return nil, sqlerr.From(err).WithWhere("argument $%d", i+1)
		}
		typed.AppendWord(word)
	}
	return values, nil
}

// execute returns the tag of the last statement.
func (s *Session) execute(ctx context.Context, statements []*session.Statement, args []*vector.Vector, c session.Client) (tag string, err error) {
	for i := 0; err == nil && i < len(statements); i++ {
		tag, err = s.inner.Execute(ctx, statements[i], args, c)
	}
	return tag, err
}

// commit ends a call that has succeeded.
func (s *Session) commit(ctx context.Context, tag string) error {
	if s.forOneCall {
		if err := checkLastsOneCall(s.inner, tag); err != nil {
			return err
		}
	}
	return s.inner.Sync(ctx, s.client())
}

// A client takes the notices of a statement, and discards its rows.
type client struct{ notify func(Notice) }

func (s *Session) client() client { return client{s.db.config.notify} }

func (client) Columns(_ []vector.Column, continuous bool) error {
	if continuous {
		return sqlerr.Unsupported("a continuous query in Exec").WithHint("Range over it with Query.")
	}
	return nil
}

func (client) Rows(*vector.Batch) error { return nil }
func (client) Emitted() error           { return nil }

func (c client) Notice(notice *sqlerr.Error) error {
	if c.notify != nil {
		c.notify(Notice{notice.Message, notice.Detail, notice.Hint})
	}
	return nil
}

func (client) CopyIn(int, bool) (io.Reader, error) {
	return nil, sqlerr.Unsupported("COPY FROM STDIN in a Go program").WithHint("Use Append.")
}

func (client) CopyOut(*pgcopy.Writer, bool) error {
	return sqlerr.Unsupported("COPY TO STDOUT in a Go program").WithHint("Use Query.")
}
