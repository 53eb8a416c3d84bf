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
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
)

const acceptRetryDelay = 100 * time.Millisecond

// Config says how clients connect.
type Config endpoint.Config

type server struct {
	endpoint.Config
	engine  *engine.Engine
	tls     *tls.Config // nil for none
	binding scram.ChannelBinding
	// starting counts the connections that have yet to log in.
	starting atomic.Int32
	draining atomic.Bool

	mu    sync.Mutex
	conns map[uint32]*conn // by the process ID that the client was given
}

// Serve is that of the zero Config, for a listener from endpoint.Listen.
func Serve(ctx context.Context, listener net.Listener, e *engine.Engine) {
	_ = Config{}.Serve(ctx, listener, e) // only a certificate can fail it
}

// Serve takes connections until ctx ends. It then closes the listener, gives running statements a few seconds to finish,
// ends every connection with 57P01, and returns once their sessions are closed.
func (c Config) Serve(ctx context.Context, listener net.Listener, e *engine.Engine) error {
	c.StartupTimeout = cmp.Or(c.StartupTimeout, endpoint.DefaultStartupTimeout)
	s := &server{Config: endpoint.Config(c), engine: e, conns: map[uint32]*conn{}}
	if err := s.prepareTLS(listener.Addr()); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	var running sync.WaitGroup
	defer running.Wait()
	serving, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	for {
		socket, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			s.drain()
			return nil
		case err != nil: // such as too many open files, which passes
			slog.Warn("cannot accept a connection", "error", err)
			time.Sleep(acceptRetryDelay)
		default:
			running.Go(func() { newConn(serving, s, socket).serve() })
		}
	}
}

// register gives a connection the key with which its statements can be cancelled.
func (s *server) register(c *conn) {
	c.key.SecretKey = make([]byte, 4)
	if c.version >= pgproto3.ProtocolVersion32 {
		c.key.SecretKey = make([]byte, 32)
	}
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
