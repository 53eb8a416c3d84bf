package streamsql_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/streamsql/streamsql"
)

const (
	bidColumns = `(auction int, price int, ts timestamptz, WATERMARK FOR ts AS ts)`
	fromGo     = ` WITH (connector = 'go', name = 'bids')`
)

// A rig is a DB whose errors end the test.
type rig struct {
	*streamsql.DB
	t testing.TB
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open uses memory if dir is empty.
func open(t testing.TB, dir string, options ...streamsql.Option) rig {
	t.Helper()
	open := func(options ...streamsql.Option) (*streamsql.DB, error) { return streamsql.Open(dir, options...) }
	if dir == "" {
		open = streamsql.OpenInMemory
	}
	db, err := open(options...)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return rig{db, t}
}

// crashed returns a copy of a directory that is open and at rest, which is what a kill would leave.
func crashed(t *testing.T, dir string) string {
	t.Helper()
	for range 5 { // a file may be freed meanwhile
		if left := t.TempDir(); os.CopyFS(left, os.DirFS(dir)) == nil {
			return left
		}
	}
	t.Fatal("cannot copy the directory")
	return ""
}

func (r rig) exec(sql string, args ...any) {
	r.t.Helper()
	must(r.t, r.try(sql, args...))
}

func (r rig) try(sql string, args ...any) error {
	_, err := r.Exec(r.t.Context(), sql, args...)
	return err
}

// text returns a result as "a b; c d".
func (r rig) text(sql string, args ...any) string {
	r.t.Helper()
	rows, err := streamsql.Collect(streamsql.Query[[]any](r.t.Context(), r.DB, sql, args...))
	must(r.t, err)
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.TrimSpace(fmt.Sprintln(row...))
	}
	return strings.Join(lines, "; ")
}

func (r rig) expect(sql, want string, args ...any) {
	r.t.Helper()
	equal(r.t, r.text(sql, args...), want)
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

// fails checks an error's SQLSTATE, and that its text has some parts.
func fails(t testing.TB, err error, code string, parts ...string) {
	t.Helper()
	e, ok := errors.AsType[*streamsql.Error](err)
	if !ok || e.Code != code {
		t.Errorf("got %v, want SQLSTATE %s", err, code)
		return
	}
	for _, part := range parts {
		if !strings.Contains(e.Error(), part) {
			t.Errorf("%q does not have %q", e, part)
		}
	}
}

func errorOf[T any](r rig, sql string, args ...any) error {
	_, err := streamsql.Collect(streamsql.Query[T](r.t.Context(), r.DB, sql, args...))
	return err
}
