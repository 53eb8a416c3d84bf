package pgwire_test

import (
	"context"
	"fmt"
	"net"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/pgwire"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startServer serves an empty engine until stop is called or the test ends.
func startServer(t testing.TB) (address string, stop func()) {
	e, err := engine.Open(engine.Config{})
	must(t, err)
	listener, err := endpoint.Listen("127.0.0.1:0")
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { pgwire.Serve(ctx, listener, e) })
	stop = func() {
		cancel()
		serving.Wait()
	}
	t.Cleanup(func() {
		stop()
		must(t, e.Close())
	})
	return listener.Addr().String(), stop
}

// A client speaks through pgproto3/v2, so that the server is not checked against its own codec.
type client struct {
	*pgproto3.Frontend
	socket  net.Conn
	key     pgproto3.BackendKeyData
	wording bool // it shows the text of errors and notices too
}

func dial(t *testing.T, address string) *client {
	socket, err := net.Dial("tcp", address)
	must(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	must(t, socket.SetDeadline(time.Now().Add(20*time.Second)))
	return &client{Frontend: pgproto3.NewFrontend(pgproto3.NewChunkReader(socket), socket), socket: socket}
}

// start returns the messages with which the server greets.
func (c *client) start(t *testing.T, application string) string {
	c.send(t, &pgproto3.StartupMessage{
		ProtocolVersion: pgproto3.ProtocolVersionNumber,
		Parameters:      map[string]string{"user": "postgres", "database": *database, "application_name": application},
	})
	return c.readUntil("ReadyForQuery", 1)
}

func (c *client) send(t *testing.T, messages ...pgproto3.FrontendMessage) {
	for _, message := range messages {
		must(t, c.Send(message))
	}
}

// readUntil returns a line for each message, up to the nth one of a type or the connection's end.
func (c *client) readUntil(last string, n int) string {
	var lines strings.Builder
	for n > 0 {
		message, err := c.Receive()
		if err != nil {
			return lines.String() + err.Error() + "\n"
		}
		if key, ok := message.(*pgproto3.BackendKeyData); ok {
			c.key = *key
		}
		lines.WriteString(strings.TrimSpace(typeName(message)+" "+content(message)+c.text(message)) + "\n")
		if typeName(message) == last {
			n--
		}
	}
	return lines.String()
}

func (c *client) text(message pgproto3.BackendMessage) string {
	if notice, ok := message.(*pgproto3.NoticeResponse); ok {
		message = (*pgproto3.ErrorResponse)(notice)
	}
	e, ok := message.(*pgproto3.ErrorResponse)
	if !ok || !c.wording {
		return ""
	}
	if subject := []string{e.SchemaName, e.TableName, e.ColumnName, e.ConstraintName}; e.TableName != "" {
		return fmt.Sprintf(": %s %q", e.Message, subject)
	}
	return ": " + e.Message
}

func typeName(message pgproto3.Message) string { return reflect.TypeOf(message).Elem().Name() }

func content(message pgproto3.BackendMessage) string {
	var parts []string
	switch m := message.(type) {
	case *pgproto3.RowDescription:
		for _, f := range m.Fields {
			parts = append(parts, fmt.Sprintf("%s(oid=%d size=%d mod=%d format=%d)", f.Name, f.DataTypeOID, f.DataTypeSize, f.TypeModifier, f.Format))
		}
	case *pgproto3.DataRow:
		for _, value := range m.Values {
			if value == nil {
				parts = append(parts, "NULL")
			} else {
				parts = append(parts, fmt.Sprintf("%q", value))
			}
		}
	case *pgproto3.ErrorResponse:
		parts = append(parts, m.Severity, m.Code)
		if m.Position != 0 {
			parts = append(parts, fmt.Sprint("at ", m.Position))
		}
	case *pgproto3.NoticeResponse:
		return m.Severity
	case *pgproto3.CommandComplete:
		return string(m.CommandTag)
	case *pgproto3.ReadyForQuery:
		return string(m.TxStatus)
	case *pgproto3.ParameterStatus:
		return m.Name + "=" + m.Value
	case *pgproto3.ParameterDescription:
		return fmt.Sprint(m.ParameterOIDs)
	case *pgproto3.CopyData:
		return fmt.Sprintf("%q", m.Data)
	case *pgproto3.CopyOutResponse:
		return fmt.Sprint(m.ColumnFormatCodes)
	case *pgproto3.CopyInResponse:
		return fmt.Sprint(m.ColumnFormatCodes)
	}
	return strings.Join(parts, " ")
}

// cancel returns once the server has acted on the request, which it shows by hanging up.
func cancel(t *testing.T, address string, key pgproto3.BackendKeyData) {
	c := dial(t, address)
	c.send(t, &pgproto3.CancelRequest{ProcessID: key.ProcessID, SecretKey: key.SecretKey})
	if message, err := c.Receive(); err == nil {
		t.Fatalf("a cancel request was answered with %s", typeName(message))
	}
}
