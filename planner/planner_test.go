package planner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// TestPlans checks what EXPLAIN says. "exec" runs statements, and "plan" explains one. A refusal is a result too.
// Regenerate the files with -rewrite, and read the diff.
func TestPlans(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		e, err := engine.Open(engine.Config{})
		if err != nil {
			t.Fatal(err)
		}
		defer e.Close()
		s, err := e.NewSession(nil)
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			sql := d.Input
			if d.Cmd == "plan" {
				sql = "EXPLAIN " + sql
			}
			var out transcript
			if err := out.run(t, s, sql); err != nil {
				out.refusal(sqlerr.From(err), sql)
			}
			return out.String()
		})
	})
}

type transcript struct {
	session.Client
	strings.Builder
}

func (out *transcript) run(t *testing.T, s *session.Session, sql string) error {
	statements, err := s.Parse(sql)
	for i := 0; i < len(statements) && err == nil; i++ {
		if _, err = s.Execute(t.Context(), statements[i], nil, out); err == nil {
			err = s.Sync(t.Context(), out)
		}
	}
	return err
}

func (out *transcript) refusal(err *sqlerr.Error, sql string) {
	place := ""
	if err.Pos > 0 {
		place = fmt.Sprintf(" at %q", strings.Fields(sql[err.Pos-1:])[0])
	}
	fmt.Fprintf(out, "ERROR %s%s: %s\n", err.Code, place, err.Message)
	for _, more := range []string{err.Detail, err.Hint} {
		if more != "" {
			fmt.Fprintln(out, more)
		}
	}
}

func (*transcript) Columns([]vector.Column, bool) error { return nil }

func (out *transcript) Notice(notice *sqlerr.Error) error {
	fmt.Fprintln(out, "NOTICE:", notice.Message)
	return nil
}

func (out *transcript) Rows(b *vector.Batch) error {
	for row := range b.Len {
		fmt.Fprintf(out, "%s\n", b.Columns[0].Bytes(row))
	}
	return nil
}
