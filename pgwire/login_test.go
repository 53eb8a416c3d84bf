package pgwire_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgproto3/v2"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/engine/password"
	"github.com/streamsql/streamsql/pgwire"
	"github.com/streamsql/streamsql/sqlerr"
)

// A site is a server on loopback. If it is afar, it believes that it and its clients are on other hosts.
type site struct {
	*testing.T
	engine  *engine.Engine
	address string
}

type afar struct{ net.Listener }

type afarConn struct{ net.Conn }

var elsewhere = &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)}

func (afar) Addr() net.Addr { return elsewhere }

func (l afar) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	return afarConn{socket}, err
}

func (afarConn) RemoteAddr() net.Addr { return elsewhere }

func newSite(t *testing.T, limits engine.Config, config pgwire.Config, isAfar bool) site {
	e, err := engine.Open(limits)
	must(t, err)
	listener, err := endpoint.Listen("127.0.0.1:0")
	must(t, err)
	s := site{t, e, listener.Addr().String()}
	if isAfar {
		listener = afar{listener}
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = config.Serve(t.Context(), listener, e) })
	t.Cleanup(func() {
		serving.Wait()
		must(t, e.Close())
	})
	return s
}

func (s site) try(credentials, options string) (*pgconn.PgConn, error) {
	conn, err := pgconn.Connect(s.Context(), fmt.Sprintf("postgres://%s@%s/db?%s", credentials, s.address, options))
	if err == nil {
		s.Cleanup(func() { _ = conn.Close(context.Background()) })
	}
	return conn, err
}

func (s site) login(credentials string) *pgconn.PgConn {
	s.Helper()
	conn, err := s.try(credentials, "sslmode=disable")
	must(s, err)
	return conn
}

func (s site) refuses(credentials, options, code string) {
	s.Helper()
	_, err := s.try(credentials, options)
	s.wantCode(err, code)
}

func (s site) wantCode(err error, code string) pgconn.PgError {
	s.Helper()
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || refusal.Code != code {
		s.Fatalf("got %v, want SQLSTATE %s", err, code)
	}
	return *refusal
}

// run returns the rows of the last statement.
func (s site) run(conn *pgconn.PgConn, sql string) string {
	s.Helper()
	results, err := conn.Exec(s.Context(), sql).ReadAll()
	must(s, err)
	return fmt.Sprintf("%s", results[len(results)-1].Rows)
}

func (s site) fails(conn *pgconn.PgConn, sql, code string) pgconn.PgError {
	s.Helper()
	_, err := conn.Exec(s.Context(), sql).ReadAll()
	return s.wantCode(err, code)
}

func TestPasswords(t *testing.T) {
	s := newSite(t, engine.Config{}, pgwire.Config{}, false)
	first := s.login("anyone")
	s.fails(first, "CREATE USER ann PASSWORD 'a'", "55000") // it would leave no administrator a way in
	s.run(first, "BEGIN; ALTER USER anyone PASSWORD 'undone'; ROLLBACK")
	s.login("still_anyone")

	expect(t, s.run(first, "SHOW password_encryption"), "scram-sha-256")
	ready, err := password.New("key")
	must(t, err)
	s.run(first, "ALTER USER anyone PASSWORD '"+ready.Stored()+"'") // as \password does
	admin := s.login("anyone:key")
	s.run(admin, `CREATE USER ann PASSWORD U&'\2168'; CREATE USER old PASSWORD 'a' VALID UNTIL '2001-01-01'; CREATE ROLE team PASSWORD 'a'`)
	ann := s.login("ann:IX") // SASLprep makes the Roman numeral two letters
	for _, credentials := range []string{"anyone:wrong", "anyone", "nobody:key", "streamsql:key", "old:a", "team:wrong"} {
		s.refuses(credentials, "sslmode=disable", "28P01")
		user, given, _ := strings.Cut(credentials, ":")
		if _, err := s.engine.Authenticate(user, given, nil); err == nil || sqlerr.From(err).Code != "28P01" {
			t.Errorf("Authenticate(%s) gave %v", credentials, err)
		}
	}
	s.refuses("team:a", "sslmode=disable", "28000")
	if one, again := s.engine.Login("nobody").Verifier, s.engine.Login("nobody").Verifier; one.Salt != again.Salt || len(one.Salt) != len(ready.Salt) {
		t.Error("an unknown user can be told by the salt")
	}

	s.run(ann, "ALTER USER ann PASSWORD 'new'; ALTER USER ann SET TimeZone = 'Asia/Tokyo'")
	s.fails(ann, "SET SESSION AUTHORIZATION anyone", "42501")
	expect(t, s.run(s.login("ann:new"), "SELECT current_user, current_setting('timezone')"), "ann Asia/Tokyo")
	session, err := s.engine.Authenticate("ann", "new", nil)
	must(t, err)
	expect(t, session.User(), "ann")
	session.Close()
	s.run(admin, "REVOKE CONNECT ON DATABASE db FROM PUBLIC")
	s.refuses("ann:new", "sslmode=disable", "42501")

	for _, change := range []string{"PASSWORD NULL", "PASSWORD ''", "NOLOGIN", "NOSUPERUSER", "VALID UNTIL '2999-01-01'"} {
		s.fails(admin, "ALTER USER anyone "+change, "55000")
	}
	s.fails(first, "DROP USER ann, old, team, anyone", "55000")
	s.run(admin, "ALTER USER streamsql PASSWORD 'other'")
	s.run(admin, "BEGIN; ALTER USER anyone PASSWORD NULL")
	s.run(first, "ALTER USER streamsql PASSWORD NULL")
	s.fails(admin, "COMMIT", "55000")
}

func TestOtherHostsNeedAPasswordAndTLS(t *testing.T) {
	s := newSite(t, engine.Config{}, pgwire.Config{}, true)
	s.refuses("streamsql", "sslmode=require", "28000")
	_, err := s.engine.SetFounderPassword("key")
	must(t, err)
	s.refuses("streamsql:key", "sslmode=disable", "28000")
	s.refuses("streamsql:wrong", "sslmode=require&channel_binding=require", "28P01")
	for _, options := range []string{"channel_binding=disable", "channel_binding=require", "sslnegotiation=direct"} {
		conn, err := s.try("streamsql:key", "sslmode=require&"+options)
		must(t, err)
		expect(t, s.run(conn, "SELECT 1 LIMIT 1 EMIT CHANGES; SELECT length(repeat('x', 99999) || '"+strings.Repeat("y", 99999)+"')"), "199998")
	}

	unnamed := tls.Client(dial(t, s.address).socket, &tls.Config{InsecureSkipVerify: true}) // it names no protocol
	if _, err := unnamed.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("direct TLS without ALPN: %v", err)
	}

	lax := newSite(t, engine.Config{}, pgwire.Config{AllowCleartext: true}, true)
	_, err = lax.engine.SetFounderPassword("key")
	must(t, err)
	lax.login("streamsql:key")
}

func TestLimitsOnConnections(t *testing.T) {
	s := newSite(t, engine.Config{MaxConnections: 3}, pgwire.Config{}, false)
	admin := s.login("streamsql")
	s.run(admin, "CREATE USER ann CONNECTION LIMIT 1; CREATE USER bob")
	s.login("ann")
	s.refuses("ann", "sslmode=disable", "53300")
	s.refuses("bob", "sslmode=disable&no_such_setting=1", "42704") // and gives its place back
	s.login("bob")
	s.refuses("bob", "sslmode=disable", "53300")
	s.login("streamsql")
}

func TestLimitsOnStartup(t *testing.T) {
	s := newSite(t, engine.Config{}, pgwire.Config{}, false)
	_, err := s.engine.SetFounderPassword("key")
	must(t, err)
	greet := func(version uint32, parameters map[string]string, then ...pgproto3.FrontendMessage) string {
		c := dial(t, s.address)
		c.send(t, &pgproto3.StartupMessage{ProtocolVersion: version, Parameters: parameters})
		c.send(t, then...)
		return c.readUntil("ErrorResponse", 1)
	}
	const version = pgproto3.ProtocolVersionNumber
	user := map[string]string{"user": "streamsql"}
	expect(t, greet(2<<16, user), "FATAL 0A000")
	expect(t, greet(version, map[string]string{"database": "db"}), "FATAL 28000")
	expect(t, greet(version, user, &pgproto3.Query{String: "SELECT 1"}), "FATAL 08P01")
	expect(t, greet(version, user, &pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("junk")}), "FATAL 08P01")
	c := dial(t, s.address)
	_, err = c.socket.Write([]byte{0, 1, 0, 0})
	must(t, err)
	expect(t, c.readUntil("ErrorResponse", 1), "FATAL 08P01")
	c = dial(t, s.address)
	c.send(t, &pgproto3.StartupMessage{ProtocolVersion: version, Parameters: user})
	_, err = c.socket.Write([]byte{'p', 0, 1, 0, 0})
	must(t, err)
	expect(t, c.readUntil("ErrorResponse", 1), "FATAL 08P01")

	hasty := newSite(t, engine.Config{}, pgwire.Config{StartupTimeout: 10 * time.Millisecond}, false)
	expect(t, dial(t, hasty.address).readUntil("ErrorResponse", 1), "EOF")
}
