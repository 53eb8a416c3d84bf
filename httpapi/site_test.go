package httpapi

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
)

func init() { keepAlive = 50 * time.Millisecond }

// A site is a server on loopback, and its client.
type site struct {
	*testing.T
	url    string
	client *http.Client
	stop   func()
}

// An afar listener says that it and its clients are on other hosts.
type afar struct{ net.Listener }

type afarConn struct{ net.Conn }

var elsewhere = &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)}

func (afar) Addr() net.Addr           { return elsewhere }
func (afarConn) RemoteAddr() net.Addr { return elsewhere }

func (l afar) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	return afarConn{socket}, err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSite(t *testing.T, config engine.Config, setup ...string) site {
	s := startSite(t, config, endpoint.Config{}, false, "")
	for _, sql := range setup {
		s.sql(sql, "200 ")
	}
	return s
}

func startSite(t *testing.T, config engine.Config, rules endpoint.Config, isAfar bool, password string) site {
	e, err := engine.Open(config)
	must(t, err)
	if password != "" {
		_, err = e.SetFounderPassword(password)
		must(t, err)
	}
	listener, err := endpoint.Listen("127.0.0.1:0")
	must(t, err)
	address := listener.Addr().String()
	if isAfar {
		listener = afar{listener}
	}
	server, err := New(rules, listener, e)
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- server.Serve(ctx) }()
	scheme, _, _ := strings.Cut(server.URL(), "://")
	client := &http.Client{Timeout: time.Minute, Transport: &http.Transport{ForceAttemptHTTP2: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	s := site{t, scheme + "://" + address, client, sync.OnceFunc(func() {
		client.CloseIdleConnections()
		cancel()
		must(t, <-served)
		must(t, e.Close())
	})}
	t.Cleanup(s.stop)
	return s
}

// open takes a method and path, and headers as "Name: value". "Login: user:password" is for Basic authentication.
func (s site) open(line string, body io.Reader, headers ...string) (*http.Response, error) {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequest(method, s.url+path, body)
	if err != nil {
		return nil, err
	}
	for _, header := range headers {
		switch name, value, _ := strings.Cut(header, ": "); name {
		case "Host":
			request.Host = value
		case "Login":
			user, password, _ := strings.Cut(value, ":")
			request.SetBasicAuth(user, password)
		default:
			request.Header.Set(name, value)
		}
	}
	return s.client.Do(request)
}

// do returns the status and the body, and any error in getting them.
func (s site) do(line string, body io.Reader, headers ...string) string {
	reply, err := s.open(line, body, headers...)
	if err != nil {
		return err.Error()
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	return fmt.Sprint(reply.StatusCode, " ", string(text), err)
}

// expect wants the parts of a pattern, which has "…" between them, in order.
func (s site) expect(got, pattern string) {
	s.Helper()
	rest, found := got, false
	for i, part := range strings.Split(pattern, "…") {
		if _, rest, found = strings.Cut(rest, part); !found || i == 0 && !strings.HasPrefix(got, part) {
			s.Errorf(" got: %.600s\nwant: %s", got, pattern)
			return
		}
	}
}

const (
	asSQL   = "Content-Type: application/sql"
	asJSON  = "Content-Type: application/json"
	asLines = "Content-Type: application/jsonl"
	asCSV   = "Content-Type: text/csv"
)

func (s site) post(path, body, want string, headers ...string) {
	s.Helper()
	s.expect(s.do("POST "+path, strings.NewReader(body), headers...), want)
}

func (s site) sql(sql, want string, headers ...string) {
	s.Helper()
	s.post("/v1/query", sql, want, append(headers, asSQL)...)
}

func (s site) rows(sql, want string) {
	s.Helper()
	s.sql(sql, `200 …"rows":`+want+`,"command"`)
}
