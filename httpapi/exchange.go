package httpapi

import (
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// flushSize is how much of a reply is held before it is written, and the most that one write has.
const flushSize = 64 << 10

// An exchange is one request and its reply. As a session.Client it takes only notices.
type exchange struct {
	request *http.Request
	writer  http.ResponseWriter
	control *http.ResponseController
	session *session.Session

	ctx    context.Context
	cancel context.CancelCauseFunc
	// close must come before the handler returns, after which deadlines are another request's.
	close func()

	sql     string // that positions are in
	notices []report
	told    *sqlerr.Error // the last error that was put in the reply
	started bool          // the status has been sent
}

func newExchange(w http.ResponseWriter, r *http.Request) *exchange {
	x := &exchange{request: r, writer: w, control: http.NewResponseController(w)}
	x.ctx, x.cancel = context.WithCancelCause(r.Context())
	interrupted := make(chan struct{})
	stop := context.AfterFunc(x.ctx, func() {
		defer close(interrupted)
		_, _ = x.control.SetReadDeadline(time.Now()), x.control.SetWriteDeadline(time.Now().Add(grace)) // or it is closed
	})
	x.close = func() {
		if !stop() {
			<-interrupted
		}
		x.cancel(nil)
	}
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	return x
}

// RemoteAddr, Cancel and Terminate implement activity.Connection.
func (x *exchange) RemoteAddr() net.Addr {
	address, _ := netip.ParseAddrPort(x.request.RemoteAddr) // what is not one is not on loopback
	return net.TCPAddrFromAddrPort(address)
}

func (x *exchange) Cancel()               { x.cancel(nil) }
func (x *exchange) Terminate(cause error) { x.cancel(cause) }

// target returns the relation that the URL names, and its other parameters.
func (x *exchange) target() (name ast.Name, options []option.Option, err error) {
	values, err := url.ParseQuery(x.request.URL.RawQuery)
	if err != nil {
		return name, nil, sqlerr.New(pgerrcode.ProtocolViolation, "invalid URL: %v", err)
	}
	name = ast.Name{Schema: values.Get("schema"), Name: x.request.PathValue("name")}
	values.Del("schema")
	for _, key := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[key] {
			options = append(options, option.Option{Name: key, Value: value})
		}
	}
	return name, options, nil
}

// write sends a part of the reply now.
func (x *exchange) write(text []byte) error {
	x.started = true
	for part := range slices.Chunk(text, flushSize) {
		if x.ctx.Err() != nil {
			return context.Cause(x.ctx)
		}
		if err := x.send(part, patience); err != nil {
			return err
		}
	}
	return nil
}

func (x *exchange) send(text []byte, within time.Duration) error {
	_ = x.control.SetWriteDeadline(time.Now().Add(within)) // the write meets any error too
	_, err := x.writer.Write(text)
	if err != nil || x.control.Flush() != nil {
		return errClientLost
	}
	return x.control.SetWriteDeadline(time.Time{}) // HTTP/2 would end even a stream that is not being written
}

func (x *exchange) Notice(notice *sqlerr.Error) error {
	x.notices = append(x.notices, reportOf(notice, x.sql))
	return nil
}

var errCopy = sqlerr.Unsupported("COPY over HTTP").WithHint("Post rows to /v1/rows/NAME, and read them with SELECT.")

func (x *exchange) CopyIn(int, bool) (io.Reader, error) { return nil, errCopy }
func (x *exchange) CopyOut(*pgcopy.Writer, bool) error  { return errCopy }
func (x *exchange) Columns([]vector.Column, bool) error { return nil }
func (x *exchange) Rows(*vector.Batch) error            { return nil }
func (x *exchange) Emitted() error                      { return nil }
