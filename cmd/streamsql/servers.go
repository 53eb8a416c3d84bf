package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/httpapi"
	"github.com/streamsql/streamsql/pgwire"
)

// A port is an address that is opened as soon as it may be.
type port struct {
	address  string
	listener net.Listener
	refusal  error // why it is not open yet
}

func (p *port) openIfLoopback() error {
	if p.listener, p.refusal = endpoint.Listen(p.address); errors.Is(p.refusal, endpoint.ErrNotLoopback) {
		return nil
	}
	return p.refusal
}

func (p *port) openFor(e *engine.Engine) (err error) {
	switch {
	case p.listener != nil:
	case e.NeedsPassword():
		p.listener, err = net.Listen("tcp", p.address)
	default:
		err = fmt.Errorf("%w. Give a password by --password-file or $%s", p.refusal, passwordVariable)
	}
	return err
}

func (p *port) close() {
	if p.listener != nil {
		_ = p.listener.Close() // serving has usually closed it
	}
}

// servers are the ways in to an engine.
type servers struct {
	engine *engine.Engine
	rules  endpoint.Config
	wire   net.Listener
	http   *httpapi.Server // nil without --http
	began  time.Time       // when the engine began to open
}

// newServers takes the port for PostgreSQL's protocol, and then any for HTTP.
func newServers(e *engine.Engine, rules endpoint.Config, ports []*port) (s *servers, err error) {
	for _, p := range ports {
		if err := p.openFor(e); err != nil {
			return nil, err
		}
	}
	if s = (&servers{engine: e, rules: rules, wire: ports[0].listener}); len(ports) > 1 {
		s.http, err = httpapi.New(rules, ports[1].listener, e)
	}
	return s, err
}

// String says where they listen.
func (s *servers) String() string {
	if s.http == nil {
		return s.wire.Addr().String()
	}
	return fmt.Sprint(s.wire.Addr(), " and ", s.http.URL())
}

// serve returns when ctx has ended or one has failed, and all have stopped.
func (s *servers) serve(ctx context.Context) error {
	running, ctx := errgroup.WithContext(ctx)
	running.Go(func() error { return pgwire.Config(s.rules).Serve(ctx, s.wire, s.engine) })
	if s.http != nil {
		running.Go(func() error { return s.http.Serve(ctx) })
	}
	logEvents(ctx, s.engine, s.began)
	return running.Wait()
}
