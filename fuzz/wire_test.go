package fuzz

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/pgwire"
)

const makeTable = "CREATE TEMPORARY TABLE t (n int PRIMARY KEY, s text)"

func encode(tb testing.TB, messages ...pgproto3.FrontendMessage) (data []byte) {
	for _, message := range messages {
		var err error
		data, err = message.Encode(data)
		must(tb, err)
	}
	return data
}

func serve(f *testing.F) (address string) {
	e, err := engine.Open(engine.Config{Workers: 1, Memory: memory.Least})
	must(f, err)
	listener, err := endpoint.Listen("127.0.0.1:0")
	must(f, err)
	ctx, stop := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { pgwire.Serve(ctx, listener, e) })
	f.Cleanup(func() {
		stop()
		serving.Wait()
		must(f, e.Close())
	})
	return listener.Addr().String()
}

// FuzzWire sends bytes to a server in the same process, in place of a start-up message or after one.
func FuzzWire(f *testing.F) {
	startup := &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "u", "options": "-c statement_timeout=1s"}}
	f.Add(false, encode(f, &pgproto3.SSLRequest{}, startup, &pgproto3.Query{String: "SHOW TimeZone"}))
	f.Add(false, encode(f, &pgproto3.CancelRequest{ProcessID: 1, SecretKey: []byte("abcd")}))
	f.Add(true, encode(f, &pgproto3.Query{String: makeTable + "; COPY t FROM STDIN"}, &pgproto3.CopyData{Data: []byte("1\ta\n")},
		&pgproto3.CopyDone{}, &pgproto3.Query{String: "COPY t TO STDOUT"}, &pgproto3.CopyFail{}, &pgproto3.FunctionCall{}))
	f.Add(true, encode(f, &pgproto3.Query{String: "BEGIN; SAVEPOINT a; DECLARE c CURSOR FOR VALUES (1), (2); FETCH 1 c"},
		&pgproto3.Describe{ObjectType: 'P', Name: "c"}, &pgproto3.Execute{Portal: "c"}, &pgproto3.Flush{}, &pgproto3.Query{String: "ROLLBACK TO a"}))
	f.Add(true, encode(f, &pgproto3.Parse{Name: "s", Query: "SELECT $1, unnest($2::text[])", ParameterOIDs: []uint32{23}}, &pgproto3.Describe{ObjectType: 'S', Name: "s"},
		&pgproto3.Bind{PreparedStatement: "s", ParameterFormatCodes: []int16{1, 0}, Parameters: [][]byte{{0, 0, 0, 7}, []byte("{a,b}")}, ResultFormatCodes: []int16{1}},
		&pgproto3.Execute{MaxRows: 1}, &pgproto3.Execute{}, &pgproto3.Close{ObjectType: 'S', Name: "s"}, &pgproto3.Sync{}))
	address := serve(f)
	f.Fuzz(func(t *testing.T, started bool, data []byte) {
		if started {
			data = append(encode(t, startup), data...)
		}
		socket, err := net.Dial("tcp", address)
		must(t, err)
		defer socket.Close()
		deadline := time.Now().Add(time.Minute)
		must(t, socket.SetDeadline(deadline))
		go func() { // the server may hang up at any point
			_, _ = socket.Write(data)
			_ = socket.(*net.TCPConn).CloseWrite()
		}()
		client := pgproto3.NewFrontend(socket, nil)
		client.SetMaxBodyLen(1 << 20)
		for message, err := client.Receive(); err == nil; message, err = client.Receive() {
			if e, ok := message.(*pgproto3.ErrorResponse); ok && e.Code == pgerrcode.InternalError {
				t.Fatal(e.Message)
			}
		}
		if time.Now().After(deadline) {
			t.Fatal("the server did not hang up")
		}
	})
}
