package pgwire_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// The older codec that the other tests use knows only protocol 3.0.
func TestProtocolVersions(t *testing.T) {
	address := *postgres
	if address == "" {
		address, _ = startServer(t)
	}
	for _, c := range []struct {
		major, minor uint32
		option, want string
	}{
		{3, 0, "application_name", "key of 4 bytes"},
		{3, 2, "application_name", "key of 32 bytes"},
		{3, 0, "_pq_.new", "offered 3.0 without [_pq_.new], key of 4 bytes"},
		{3, 9999, "application_name", "offered 3.2 without [], key of 32 bytes"},
		{4, 0, "application_name", "0A000"},
	} {
		socket := dial(t, address).socket
		frontend := pgproto3.NewFrontend(socket, socket)
		frontend.Send(&pgproto3.StartupMessage{
			ProtocolVersion: c.major<<16 | c.minor, Parameters: map[string]string{"user": "postgres", "database": *database, c.option: "x"},
		})
		must(t, frontend.Flush())
		if got := greeting(t, frontend); got != c.want {
			t.Errorf("asked for %d.%d: got %q, want %q", c.major, c.minor, got, c.want)
		}
	}
}

func greeting(t *testing.T, frontend *pgproto3.Frontend) string {
	var parts []string
	for {
		message, err := frontend.Receive()
		must(t, err)
		switch m := message.(type) {
		case *pgproto3.NegotiateProtocolVersion:
			parts = append(parts, fmt.Sprintf("offered %d.%d without %v", m.NewestMinorProtocol>>16, m.NewestMinorProtocol&0xffff, m.UnrecognizedOptions))
		case *pgproto3.BackendKeyData:
			parts = append(parts, fmt.Sprintf("key of %d bytes", len(m.SecretKey)))
		case *pgproto3.ErrorResponse:
			return m.Code
		case *pgproto3.ReadyForQuery:
			return strings.Join(parts, ", ")
		}
	}
}
