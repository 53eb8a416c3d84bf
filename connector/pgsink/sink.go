// Package pgsink writes a sink's rows to a table of PostgreSQL's, exactly once.
//
// The deliveries up to a Last one are a transaction, which also stores that one's number in a ledger beside the table.
// Rows go by COPY: straight to the table, or with a key to a temporary one, which is merged before the commit.
package pgsink

import (
	"bytes"
	"context"
	"slices"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/connector/pgpeer"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/vector"
)

// limits keep a lock of someone else's from looking like progress, and a vanished client from holding its own for hours.
const limits = `SET lock_timeout = '10s'; SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3`

type sink struct {
	spec.Spec
	peer   *pgpeer.Peer
	key    []int
	writer *pgcopy.Writer
	text   []byte

	// These are set by Resume.
	session *pgpeer.Session
	ledger  ledger
	copySQL string
	merge   *merge // nil with no key
}

// New checks the options, and connects to nothing.
func New(given spec.Spec) (_ exec.RemoteSink, err error) {
	s := &sink{Spec: given}
	if s.peer, err = pgpeer.New(given.Options, map[string]option.Setter{"key": given.ColumnList(&s.key)}); err != nil {
		return nil, err
	}
	if given.Updating && s.key == nil {
		return nil, spec.ErrUpdating("a PostgreSQL sink with no key").WithHint("Name the columns that identify a row in key.")
	}
	text, err := pgcopy.ParseWriteOptions(nil)
	if err != nil {
		return nil, err
	}
	copied := given.Columns
	if s.key != nil {
		copied = append(slices.Clip(copied), vector.Column{Type: vector.Int8.Type()})
	}
	s.writer = pgcopy.NewWriter(text, copied, given.Zone)
	return s, given.CheckNames()
}

func (s *sink) Key() []int { return s.key }

func (s *sink) Resume(ctx context.Context) (_ int64, err error) {
	s.session.End()
	if s.session, err = s.peer.Connect(ctx); err != nil {
		return 0, err
	}
	if err := s.session.Run(ctx, limits); err != nil {
		return 0, err
	}
	table, err := s.session.Find(ctx, s.peer.Table)
	if err == nil {
		err = s.prepare(ctx, table.Name)
	}
	if err == nil {
		s.ledger, err = openLedger(ctx, s.session, table, s.Token)
	}
	return s.ledger.arrived, err
}

// prepare tries the statements on no rows, so that CREATE SINK meets a missing column, index or privilege.
func (s *sink) prepare(ctx context.Context, table string) error {
	var names []string
	for _, column := range s.Columns {
		names = append(names, pgpeer.Quote(column.Name))
	}
	if s.copySQL = "COPY " + table + " (" + list(names) + ") FROM STDIN"; s.key != nil {
		s.copySQL, s.merge = "COPY "+stage+" FROM STDIN", newMerge(table, names, s.key)
		if err := s.session.Run(ctx, s.merge.create); err != nil {
			return err
		}
	}
	if err := s.session.Run(ctx, "BEGIN"); err != nil {
		return err
	}
	if err := s.copy(ctx, new(vector.Batch)); err != nil {
		return err
	}
	return s.session.Run(ctx, s.merge.statements()+"ROLLBACK")
}

func (s *sink) Send(ctx context.Context, d exec.Delivery) (err error) {
	defer func() {
		if err != nil {
			s.session.End() // its locks must not outlast the pause
		}
	}()
	const idle = 'I'
	if s.session.TxStatus() == idle {
		if err := s.ledger.expect(d.Number); err != nil {
			return err
		}
		if err := s.session.Run(ctx, "BEGIN"); err != nil {
			return err
		}
	}
	rows := d.Rows
	if s.merge != nil {
		rows = s.merge.number(rows)
	}
	if err := s.copy(ctx, rows); err != nil || !d.Last {
		return err
	}
	if err := s.ledger.advance(ctx, d.Number); err != nil {
		return err
	}
	return s.session.Run(ctx, s.merge.statements()+"COMMIT")
}

func (s *sink) copy(ctx context.Context, b *vector.Batch) error {
	s.text = s.text[:0]
	s.writer.Survey(b)
	for row := range b.Len {
		s.text = s.writer.AppendRow(s.text, b, row)
	}
	_, err := s.session.CopyFrom(ctx, bytes.NewReader(s.text), s.copySQL)
	return pgpeer.Explain(err)
}

func (s *sink) Close() error {
	s.session.End()
	return nil
}
