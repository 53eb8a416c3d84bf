package differential

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/pgwire"
)

// A server is a connection to us or to PostgreSQL.
type server struct {
	t    *testing.T
	conn *pgconn.PgConn
}

func setting(t *testing.T, name string, otherwise int) int {
	text := os.Getenv("DIFFERENTIAL_" + name)
	if text == "" {
		return otherwise
	}
	value, err := strconv.Atoi(text)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func connectPostgres(t *testing.T) *server {
	url := os.Getenv("DIFFERENTIAL_URL")
	if url == "" {
		t.Skip("DIFFERENTIAL_URL names no PostgreSQL")
	}
	s := connect(t, url)
	s.must("SET search_path = pg_temp; SET jit = off; SET TimeZone = 'UTC'")
	return s
}

// startEngine serves an empty engine, in memory, until the test ends.
func startEngine(t *testing.T, workers int) *server {
	e, err := engine.Open(engine.Config{Workers: workers})
	if err != nil {
		t.Fatal(err)
	}
	listener, err := endpoint.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	closed := make(chan error)
	go func() {
		pgwire.Serve(t.Context(), listener, e)
		closed <- e.Close()
	}()
	t.Cleanup(func() {
		if err := <-closed; err != nil {
			t.Error(err)
		}
	})
	return connect(t, "postgres://test@"+listener.Addr().String()+"/test?sslmode=disable")
}

func connect(t *testing.T, url string) *server {
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return &server{t, conn}
}

// ask ends the test unless the server gives rows or an error of its own.
func (s *server) ask(sql string) (a answer) {
	if err := s.conn.Conn().SetDeadline(time.Now().Add(time.Minute)); err != nil {
		s.t.Fatal(err)
	}
	results := s.conn.Exec(context.Background(), sql)
	for results.NextResult() {
		a = readAnswer(results.ResultReader())
	}
	if err := results.Close(); err != nil {
		sent, ok := errors.AsType[*pgconn.PgError](err)
		if !ok {
			s.t.Fatalf("%s: %v", sql, err)
		}
		return answer{code: sent.Code, message: sent.Message}
	}
	return a
}

// askPostgres has the type modifiers that the query declares. Those that PostgreSQL sends with rows depend on its plan.
func (s *server) askPostgres(sql string) answer {
	a := s.ask(sql)
	if !slices.ContainsFunc(a.types, func(t columnType) bool { return columnTypes[t.kind.Element()] != "" }) {
		return a
	}
	described, err := s.conn.Prepare(context.Background(), "", sql, nil)
	if err != nil {
		s.t.Fatalf("%s: %v", sql, err)
	}
	for i, field := range described.Fields {
		a.types[i].modifier = field.TypeModifier
	}
	return a
}

func (s *server) must(sql string) {
	if a := s.ask(sql); a.failed() {
		s.t.Fatalf("%s: %s", sql, a)
	}
}
