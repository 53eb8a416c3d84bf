package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
)

const (
	idHeader = "Idempotency-Key"
	// These are in milliseconds.
	defaultTimeout, longestTimeout = 10_000, 600_000
	// A Retry-After of up to shortDelay is slept through. A longer one is an outage.
	shortDelay, longestDelay = 3 * time.Second, time.Hour
	// drainedBytes is how much of a reply is read so that its connection can be used again.
	drainedBytes = 64 << 10
	// pingAfter finds a dead HTTP/2 connection, which a request that times out leaves for the next.
	pingAfter = 15 * time.Second
)

// A receiver is the other end.
type receiver struct {
	url     *url.URL
	headers http.Header
	timeout int64
	// transport follows no redirect, which would take rows and secrets to where nobody has said that they may go.
	// A client would not either, if told so, but its errors quote the Location.
	transport *http.Transport

	mu        sync.Mutex
	notBefore time.Time
	refusal   error // that asked for notBefore
}

func newReceiver() *receiver {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost, transport.MaxResponseHeaderBytes = mostConcurrency, drainedBytes
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: pingAfter}
	return &receiver{headers: http.Header{"Content-Type": {"application/json"}, "User-Agent": {"streamsql"}}, timeout: defaultTimeout, transport: transport}
}

// errOption does not quote the value, which is secret.
func errOption(o option.Option) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidParameterValue, "invalid value for %s", o.Name)
}

func (r *receiver) setURL(o option.Option) *sqlerr.Error {
	var err error
	if r.url, err = url.Parse(o.Value); err != nil || r.url.Hostname() == "" || r.url.Scheme != "http" && r.url.Scheme != "https" {
		return errOption(o).WithHint("Give a URL that starts with http:// or https://.")
	}
	return nil
}

var (
	headerName  = regexp.MustCompile("^[-!#$%&'*+.^_`|~0-9A-Za-z]+$")
	headerValue = regexp.MustCompile(`^[^\x00-\x08\x0a-\x1f\x7f]*$`)
	ownHeaders  = []string{idHeader, "Host", "Content-Length", "Transfer-Encoding", "Connection"}
)

func (r *receiver) setHeaders(o option.Option) *sqlerr.Error {
	var given map[string]string
	if json.Unmarshal([]byte(o.Value), &given) != nil {
		return errOption(o).WithHint(`Give a JSON object of strings, such as {"Authorization": "Bearer ..."}.`)
	}
	for name, value := range given {
		if !headerName.MatchString(name) || !headerValue.MatchString(value) {
			return errOption(o).WithDetail("A name or value has a character that HTTP does not allow there.")
		}
		if name = http.CanonicalHeaderKey(name); slices.Contains(ownHeaders, name) {
			return errOption(o).WithDetail("The sink sets %s itself.", name)
		}
		r.headers.Set(name, value)
	}
	return nil
}

// awaitTurn keeps to the last Retry-After. No post may be under way.
func (r *receiver) awaitTurn(ctx context.Context) error {
	delay := time.Until(r.notBefore)
	if delay > shortDelay {
		return r.refusal
	}
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// post makes one attempt. Its error has neither the URL's path nor the reply's text, which may hold secrets.
func (r *receiver) post(ctx context.Context, id string, body []byte) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(r.timeout)*time.Millisecond, errors.New("no reply within timeout_ms"))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = r.headers.Clone()
	request.Header.Set(idHeader, id)
	if user := r.url.User; user != nil && request.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	reply, err := r.transport.RoundTrip(request)
	if err != nil {
		return exec.Outage("could not post to the webhook at %s: %v", r.url.Host, err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusSwitchingProtocols { // whose body is the socket, which ctx no longer ends
		_, _ = io.CopyN(io.Discard, reply.Body, drainedBytes) // the status is the answer
	}
	if reply.StatusCode/100 == 2 {
		return nil
	}
	refusal := exec.Outage("the webhook at %s answered %d %s", r.url.Host, reply.StatusCode, http.StatusText(reply.StatusCode))
	if reply.StatusCode/100 == 3 {
		refusal = refusal.WithHint("Redirects are not followed. Give the final address as url.")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if at := time.Now().Add(retryAfter(reply.Header.Get("Retry-After"))); at.After(r.notBefore) {
		r.notBefore, r.refusal = at, refusal
	}
	return refusal
}

// retryAfter reads seconds or a date, and takes anything else for no delay.
func retryAfter(value string) time.Duration {
	if at, err := http.ParseTime(value); err == nil {
		return min(time.Until(at), longestDelay)
	}
	seconds, _ := strconv.ParseUint(value, 10, 32) // too many give the most
	return min(time.Duration(seconds)*time.Second, longestDelay)
}

func (r *receiver) Close() error {
	r.transport.CloseIdleConnections()
	return nil
}
