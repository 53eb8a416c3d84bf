// Package pgwire serves an engine over PostgreSQL's protocol, versions 3.0 and 3.2. It holds no SQL logic.
//
// One goroutine runs each connection: it reads a message, calls the session, and encodes the answer
// into one buffer. The buffer is written when the client is owed it or it has grown large, so a small
// round trip costs one write.
//
// A continuous query is one endless result, flushed at each emission. libpq would show none of that,
// so psql gets each emission as a result of its own.
package pgwire

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/streamsql/streamsql/engine"
)

const acceptRetryDelay = 100 * time.Millisecond

// Listen opens a TCP address, which must be a loopback one because nobody is asked for a password.
func Listen(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("cannot listen on %s: connections need no password, so the address must be a loopback one, such as 127.0.0.1:%d", address, resolved.Port)
	}
	return net.Listen("tcp", resolved.String())
}

type server struct {
	engine *engine.Engine

	mu    sync.Mutex
	conns map[uint32]*conn // by the process ID that the client was given
}

// Serve takes connections until ctx ends. It then closes the listener, ends every connection with
// 57P01, and returns once their sessions are closed.
func Serve(ctx context.Context, listener net.Listener, e *engine.Engine) {
	s := &server{engine: e, conns: map[uint32]*conn{}}
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	var running sync.WaitGroup
	defer running.Wait()
	for {
		socket, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // such as too many open files, which passes
			slog.Warn("cannot accept a connection", "error", err)
			time.Sleep(acceptRetryDelay)
		default:
			running.Go(func() { newConn(ctx, s, socket).serve() })
		}
	}
}

// register gives a connection the key with which its statements can be cancelled.
func (s *server) register(c *conn) {
	c.key.SecretKey = make([]byte, 4) // the one length that both protocol versions take
	_, _ = rand.Read(c.key.SecretKey) // never fails
	s.mu.Lock()
	defer s.mu.Unlock()
	c.key.ProcessID = c.session.ID()
	s.conns[c.key.ProcessID] = c
	c.session.Attach(c)
}

func (s *server) unregister(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c.key.ProcessID)
}

func (s *server) cancel(request *pgproto3.CancelRequest) {
	s.mu.Lock()
	c := s.conns[request.ProcessID]
	s.mu.Unlock()
	if c != nil && subtle.ConstantTimeCompare(c.key.SecretKey, request.SecretKey) == 1 {
		c.Cancel()
	}
}
