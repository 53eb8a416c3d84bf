package pgwire_test

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/jackc/pgproto3/v2"

	"github.com/streamsql/streamsql/endpoint"
)

const endlessQuery = `CREATE STREAM s (ts timestamp, WATERMARK FOR ts AS ts);
	SELECT count(*) FROM TUMBLE(s, ts, INTERVAL '1 day') GROUP BY window_start EMIT ON WINDOW CLOSE`

func expect(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Fatalf("got:\n%swant it to hold:\n%s", got, want)
	}
}

func TestListenRefusesAllButLoopback(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		listener, err := endpoint.Listen(address)
		if err == nil {
			_ = listener.Close()
		}
		expect(t, fmt.Sprintln(err), "must be a loopback one")
	}
}

func TestStartupDeclinesEncryption(t *testing.T) {
	address, _ := startServer(t)
	c := dial(t, address)
	for _, request := range []pgproto3.FrontendMessage{&pgproto3.GSSEncRequest{}, &pgproto3.SSLRequest{}} {
		c.send(t, request)
		answer := make([]byte, 1)
		_, err := io.ReadFull(c.socket, answer)
		must(t, err)
		expect(t, string(answer), "N")
	}
	greeting := c.start(t, "test")
	for _, want := range []string{"AuthenticationOk\n", "server_version=18", "client_encoding=UTF8", "BackendKeyData\n", "ReadyForQuery I\n"} {
		expect(t, greeting, want)
	}
}

func TestBadMessageEndsOnlyItsConnection(t *testing.T) {
	address, _ := startServer(t)
	for bytes, code := range map[string]string{
		"Q\x7f\xff\xff\xff":   "54000", // too long
		"Q\x00\x00\x00\x01":   "08P01", // shorter than its own length field
		"?\x00\x00\x00\x04":   "08P01",
		"B\x00\x00\x00\x05\a": "08P01",
	} {
		c := dial(t, address)
		expect(t, c.start(t, "test"), "ReadyForQuery I")
		_, err := io.WriteString(c.socket, bytes)
		must(t, err)
		expect(t, c.readUntil("ReadyForQuery", 1), "ErrorResponse FATAL "+code+"\nunexpected EOF")
	}
}

func TestLeavingEndsAContinuousQuery(t *testing.T) {
	address, _ := startServer(t)
	c := dial(t, address)
	c.start(t, "test")
	c.send(t, &pgproto3.Query{String: endlessQuery})
	expect(t, c.readUntil("RowDescription", 1), "RowDescription")
	must(t, c.socket.(*net.TCPConn).CloseWrite())
	expect(t, c.readUntil("none", 1), "unexpected EOF") // the server hung up, with no row to make it notice
}

func TestLeavingDuringCopyStoresNothing(t *testing.T) {
	address, _ := startServer(t)
	c, observer := dial(t, address), dial(t, address)
	c.start(t, "test")
	c.send(t, &pgproto3.Query{String: "CREATE TABLE t (n int)"}, &pgproto3.Query{String: "COPY t FROM STDIN"},
		&pgproto3.CopyData{Data: []byte("1\n")}, &pgproto3.Terminate{})
	expect(t, c.readUntil("none", 1), "CopyInResponse [0]\nunexpected EOF")
	observer.start(t, "test")
	observer.send(t, &pgproto3.Query{String: "SELECT * FROM t"})
	expect(t, observer.readUntil("ReadyForQuery", 1), "CommandComplete SELECT 0")
}

func TestShutdownTellsIdleAndBusyClients(t *testing.T) {
	address, stop := startServer(t)
	idle, busy := dial(t, address), dial(t, address)
	idle.start(t, "test")
	busy.start(t, "test")
	busy.send(t, &pgproto3.Query{String: endlessQuery})
	expect(t, busy.readUntil("RowDescription", 1), "RowDescription")
	stop()
	for _, c := range []*client{idle, busy} {
		expect(t, c.readUntil("ReadyForQuery", 1), "ErrorResponse FATAL 57P01\nunexpected EOF")
	}
}

func TestResultLargerThanTheBuffer(t *testing.T) {
	const rows = 5000
	address, _ := startServer(t)
	c := dial(t, address)
	c.start(t, "test")
	var data, want strings.Builder
	for i := range rows {
		text := strings.Repeat("x", i%100)
		fmt.Fprintf(&data, "%d\t%s\n", i, text)
		fmt.Fprintf(&want, "DataRow \"%d\" %q\n", i, text)
	}
	c.send(t, &pgproto3.Query{String: "CREATE TABLE t (n int, s text); COPY t FROM STDIN; SELECT * FROM t ORDER BY n"},
		&pgproto3.CopyData{Data: []byte(data.String())}, &pgproto3.CopyDone{})
	expect(t, c.readUntil("ReadyForQuery", 1), want.String()+fmt.Sprint("CommandComplete SELECT ", rows))
}

func TestShutdownLetsAStatementFinish(t *testing.T) {
	address, stop := startServer(t)
	idle, busy := dial(t, address), dial(t, address)
	idle.start(t, "test")
	busy.start(t, "test")
	busy.send(t, &pgproto3.Query{String: "CREATE TABLE t (n int); COPY t FROM STDIN"})
	expect(t, busy.readUntil("CopyInResponse", 1), "CopyInResponse")
	go stop()
	expect(t, idle.readUntil("ReadyForQuery", 1), "ErrorResponse FATAL 57P01")
	busy.send(t, &pgproto3.CopyData{Data: []byte("1\n")}, &pgproto3.CopyDone{})
	expect(t, busy.readUntil("none", 1), "CommandComplete COPY 1\nReadyForQuery I\nErrorResponse FATAL 57P01")
}
