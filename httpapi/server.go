// Package httpapi serves an engine over HTTP: rows in, queries, and changes as server-sent events. It holds no SQL logic.
//
// Each request passes the guards of guard.go, logs in, and has a session of its own for as long as it lasts.
package httpapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/sqlerr"
)

const (
	maxHeaderBytes = 16 << 10
	// patience is how long a client may send nothing of its request, take nothing of its reply, or be idle.
	patience = time.Minute
	// grace is how long a request that has been cancelled has to tell its client why.
	grace = time.Second
)

// A Server serves one listener.
type Server struct {
	config   endpoint.Config
	engine   *engine.Engine
	listener net.Listener
	tls      *tls.Config // nil for none
	routes   http.ServeMux

	connections atomic.Int64
	// open is held for reading by each request, and for good once the server has stopped.
	open sync.RWMutex
}

// New returns a server. A port has one scheme: HTTPS if it has a certificate, which AllowCleartext keeps it from making itself.
func New(config endpoint.Config, listener net.Listener, e *engine.Engine) (*Server, error) {
	s := &Server{config: config, engine: e, listener: listener}
	if config.Certificate != nil || !config.AllowCleartext {
		certificate, err := config.CertificateAt(listener.Addr())
		if err != nil {
			return nil, err
		}
		if certificate != nil {
			s.tls = &tls.Config{Certificates: []tls.Certificate{*certificate}}
		}
	}
	s.route("POST /v1/rows/{name}", (*exchange).ingest)
	s.route("POST /v1/query", (*exchange).query)
	s.route("POST /v1/script", (*exchange).script)
	s.route("GET /v1/changes/{name}", (*exchange).follow)
	s.routeMonitoring()
	s.routeConsole()
	return s, nil
}

// URL returns its scheme and address.
func (s *Server) URL() string {
	if s.tls != nil {
		return "https://" + s.listener.Addr().String()
	}
	return "http://" + s.listener.Addr().String()
}

// Serve takes requests until ctx ends. It then closes the listener, ends every request with 57P01,
// and returns once their sessions are closed.
func (s *Server) Serve(ctx context.Context) (err error) {
	requests, endRequests := context.WithCancelCause(context.Background())
	server := &http.Server{
		Handler: &s.routes, TLSConfig: s.tls, MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: cmp.Or(s.config.StartupTimeout, endpoint.DefaultStartupTimeout), ReadTimeout: patience, IdleTimeout: patience,
		HTTP2:       &http.HTTP2Config{WriteByteTimeout: patience}, // a stream's deadline only queues a reset, behind the write that is stuck
		BaseContext: func(net.Listener) context.Context { return requests }, ConnState: s.count,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() {
		if s.tls != nil {
			failed <- server.ServeTLS(s.listener, "", "")
		} else {
			failed <- server.Serve(s.listener)
		}
	}()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	endRequests(flow.ErrShutdown)
	finishing, cancel := context.WithTimeout(context.Background(), 2*grace)
	defer cancel()
	if server.Shutdown(finishing) != nil {
		_ = server.Close() // the listener, whose error it would return, is closed
	}
	s.open.Lock()
	return err
}

// count allows as many connections as there may be sessions, and as many again that are idle or have yet to log in.
func (s *Server) count(socket net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		if s.connections.Add(1) > 2*int64(s.engine.MaxConnections()) {
			_ = socket.Close()
		}
	case http.StateClosed:
		s.connections.Add(-1)
	}
}

// route serves a pattern to those who may log in, and are not another origin's page.
func (s *Server) route(pattern string, handle func(*exchange) error) {
	s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if !s.open.TryRLock() {
			panic(http.ErrAbortHandler)
		}
		defer s.open.RUnlock()
		x := newExchange(w, r)
		defer x.close()
		defer s.countError(x)
		if err := s.handle(x, handle); err != nil {
			x.fail(err)
		}
	})
}

func (s *Server) handle(x *exchange, handle func(*exchange) error) (err error) {
	defer sqlerr.Recover(&err)
	if err := cmp.Or(checkOrigin(x.request), s.checkReach(x)); err != nil {
		return err
	}
	if x.session, err = s.logIn(x.request); err != nil {
		return err
	}
	defer x.session.Close()
	x.session.Attach(x)
	return handle(x)
}
