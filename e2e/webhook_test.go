package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A receiver is the other end of a webhook. It fails the test if an ID comes again with another body.
type receiver struct {
	t      *testing.T
	server *httptest.Server

	mu       sync.Mutex
	answer   http.HandlerFunc // nil for 200
	byID     map[string]string
	bodies   []string // one for each ID, as they came
	requests int
}

func startReceiver(t *testing.T) *receiver {
	r := &receiver{t: t, byID: map[string]string{}}
	r.server = httptest.NewServer(r)
	t.Cleanup(func() { r.server.Close() })
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return // its sender has been killed
	}
	r.mu.Lock()
	id, answer := request.Header.Get("Idempotency-Key"), r.answer
	if earlier, seen := r.byID[id]; !seen {
		r.byID[id], r.bodies = string(body), append(r.bodies, string(body))
	} else if earlier != string(body) {
		r.t.Errorf("%s was %s, and is now %s", id, earlier, body)
	}
	r.requests++
	r.mu.Unlock()
	if answer != nil {
		answer(w, request)
	}
}

func (r *receiver) answerWith(answer http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *receiver) received() (bodies []string, requests int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.bodies, r.requests
}

// restart stops it, calls meanwhile, and starts it at the same address.
func (r *receiver) restart(meanwhile func()) {
	r.server.CloseClientConnections()
	r.server.Close()
	meanwhile()
	listener, err := net.Listen("tcp", r.server.Listener.Addr().String())
	must(r.t, err)
	r.server = &httptest.Server{Listener: listener, Config: &http.Server{Handler: r}}
	r.server.Start()
}

func (r *receiver) with(options string) string {
	return fmt.Sprintf(" WITH (connector = 'webhook', url = '%s/hidden'%s) ", r.server.URL, options)
}

// postRows returns the reply's status and body, or why there is none.
func postRows(url, key, lines string) string {
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(lines))
	if err != nil {
		return err.Error()
	}
	request.Header = http.Header{"Content-Type": {"application/jsonl"}, "Idempotency-Key": {key}}
	reply, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return err.Error()
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body) // what is cut short matches nothing
	return fmt.Sprint(reply.StatusCode, " ", strings.TrimSpace(string(text)))
}

func TestWebhook(t *testing.T) {
	server, r, elsewhere := startServer(t, t.TempDir(), "--http", "127.0.0.1:0"), startReceiver(t), startReceiver(t)
	u := user{t, connect(t, server)}
	const count = "AS SELECT count(*) FROM s"
	u.run("CREATE STREAM s (n int)")
	u.fails("CREATE SINK k"+r.with(", concurrency = 2")+count, "42P17")
	u.fails("CREATE SINK k"+r.with(`, headers = '{"A": "b\r\nC: d"}'`)+count, "22023")
	u.fails("CREATE SINK k WITH (connector = 'webhook', url = 'file:///x') "+count, "22023")
	u.run("CREATE SINK k" + r.with(`, headers = '{"Authorization": "Bearer hidden"}'`) + count + "; FLUSH")
	post := func(want string) {
		t.Helper()
		if got := postRows(server.HTTP+"/v1/rows/s", "key", `{"n": 1}`); !strings.HasPrefix(got, want) || strings.Contains(got, "hidden") {
			t.Errorf(" got: %s\nwant: %s", got, want)
		}
	}

	r.answerWith(http.RedirectHandler(elsewhere.server.URL, http.StatusTemporaryRedirect).ServeHTTP)
	post(`424 {"rows":1,"error":{"code":"08006"`)
	r.answerWith(http.NotFound)
	u.await("SELECT status, last_error LIKE '%answered 404%' FROM streamsql.sinks", "retrying t")
	var refusedAt atomic.Pointer[time.Time]
	r.answerWith(func(w http.ResponseWriter, request *http.Request) {
		if refusedAt.CompareAndSwap(nil, new(time.Now())) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		} else if waited := time.Since(*refusedAt.Load()); waited < time.Second || request.Header.Get("Authorization") != "Bearer hidden" {
			t.Errorf("after %v came %v", waited, request.Header)
		}
	})
	u.await("SELECT status, lag FROM streamsql.sinks", "running 0")
	post(`200 {"rows":1,"replayed":true}`)
	bodies, _ := r.received()
	if got, want := fmt.Sprint(bodies), `[[{"_op":"+","count":0}] [{"_op":"-","count":0},{"_op":"+","count":1}]]`; got != want {
		t.Errorf(" got: %s\nwant: %s", got, want)
	}
	if _, followed := elsewhere.received(); followed > 0 || strings.Contains(u.run("SHOW CREATE SINK k"), "hidden") {
		t.Errorf("%d redirects were followed, and the definition is %s", followed, u.run("SHOW CREATE SINK k"))
	}
}

func TestWebhookBoundsConcurrencyAndRepeatsOnlyWhatFailed(t *testing.T) {
	r, u := startReceiver(t), user{t, connect(t, startServer(t, t.TempDir()))}
	var begun, open atomic.Int32
	full := make(chan struct{})
	r.answerWith(func(w http.ResponseWriter, _ *http.Request) {
		defer open.Add(-1)
		if open.Add(1) > 3 {
			t.Error("more than 3 requests are open")
		}
		switch begun.Add(1) {
		case 3:
			close(full)
		case 6:
			w.WriteHeader(http.StatusInternalServerError)
		}
		<-full
	})
	u.run("CREATE STREAM s (n int); CREATE SINK k" + r.with(", concurrency = 3, batch_rows = 10") + "AS TABLE s")
	u.run("INSERT INTO s SELECT generate_series(1, 95); FLUSH")
	if bodies, requests := r.received(); len(bodies) != 10 || requests != 11 || strings.Count(fmt.Sprint(bodies), "n") != 95 {
		t.Errorf("%d requests brought %s", requests, bodies)
	}
}
