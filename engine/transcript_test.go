package engine

import (
	"context"
	"strings"

	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// transcript returns a line for each row, notice and error of some statements, in order.
func (r *rig) transcript(sql string) string {
	var lines strings.Builder
	r.transcribe(r.tb.Context(), sql, func(line string) { lines.WriteString(line + "\n") })
	return lines.String()
}

// transcribe runs statements in a session of their own, each as a transaction.
func (r *rig) transcribe(ctx context.Context, sql string, line func(string)) {
	s, err := r.engine.NewSession(map[string]string{"TimeZone": "UTC"})
	var statements []*session.Statement
	if err == nil {
		defer s.Close()
		statements, err = s.Parse(sql)
	}
	client := &scribe{line: line}
	for i := 0; err == nil && i < len(statements); i++ {
		if _, err = s.Execute(ctx, statements[i], nil, client); err == nil {
			err = s.Sync(ctx, client)
		}
	}
	if err != nil && ctx.Err() == nil {
		line("ERROR " + sqlerr.From(err).Code + " " + sqlerr.From(err).Message)
	}
}

// A scribe is a client that turns what it is sent into lines. Times on the rig's first day lose their date.
type scribe struct {
	collector
	line func(string)
}

func (*scribe) Emitted() error { return nil }

func (s *scribe) Notice(notice *sqlerr.Error) error {
	s.line("NOTICE " + notice.Message)
	return nil
}

func (s *scribe) Rows(b *vector.Batch) error {
	s.rows = nil
	err := s.collector.Rows(b)
	for _, row := range s.rows {
		s.line(strings.NewReplacer("2030-01-01 ", "", "+00", "").Replace(row))
	}
	return err
}
