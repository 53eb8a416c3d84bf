package httpapi

import (
	"bufio"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/engine"
)

// A follower reads events as a browser does.
type follower struct {
	*bufio.Reader
	io.Closer
	id, data string
}

func (s site) follow(name string, headers ...string) *follower {
	s.Helper()
	reply, err := s.open("GET /v1/changes/"+name, nil, headers...)
	must(s, err)
	s.Cleanup(func() { _ = reply.Body.Close() })
	s.expect(reply.Header.Get("Content-Type"), "text/event-stream")
	return &follower{Reader: bufio.NewReader(reply.Body), Closer: reply.Body}
}

// next returns the kind and data of the next event that has any.
func (f *follower) next() string {
	var kind, id string
	var data strings.Builder
	for {
		line, err := f.ReadString('\n')
		switch field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); {
		case err != nil:
			return err.Error()
		case field == "event":
			kind = value
		case field == "id":
			id = value
		case field == "data":
			data.WriteString(value)
		case line == "\n":
			if f.id, f.data = id, data.String(); f.data != "" {
				return "event: " + kind + " " + f.data
			}
		}
	}
}

func TestFollowing(t *testing.T) {
	s := newSite(t, engine.Config{}, "CREATE STREAM s (note text)", "CREATE MATERIALIZED VIEW v AS SELECT note, count(*) FROM s GROUP BY note")
	f := s.follow("v")
	s.expect(f.next(), "event: snapshot []")
	s.post("/v1/rows/s", `{"note": "a\n\nid: 1"}`, "200 ", asJSON)
	s.expect(f.next(), `event: changes [{"_op":"+","note":"a\n\nid: 1","count":1}]`)
	line, err := f.ReadString('\n')
	must(t, err)
	s.expect(line, ": keep-alive")
	must(t, f.Close())

	s.sql("INSERT INTO s TABLE s", "200 ")
	last := f.id
	f = s.follow("v?after=1", "Last-Event-ID: "+last)
	line, err = f.ReadString('\n')
	must(t, err)
	s.expect(line, "id: "+last+"\n")
	s.expect(f.next(), `event: changes [{"_op":"-",…"count":1},{"_op":"+",…"count":2}]`)
	s.expect(s.do("GET /v1/changes/v?after=999999", nil), "409 …55000")
	idle := s.follow("s?snapshot=false")
	s.sql("DROP MATERIALIZED VIEW v", "200 ")
	s.expect(f.next(), "event: failure")
	s.stop()
	s.expect(idle.next(), "event: failure…57P01")
}

func TestAStalledFollowerHoldsUpNobodyAndResumes(t *testing.T) {
	s := newSite(t, engine.Config{}, "CREATE STREAM s (note text)")
	stalled, other := s.follow("s"), s.follow("s?snapshot=false")
	s.expect(stalled.next(), "event: snapshot []")
	s.sql("INSERT INTO s SELECT repeat('x', 1000) FROM generate_series(1, 20000)", "200 ") // more than the sockets hold
	s.post("/v1/rows/s", `{"note": "last"}`, "200 ", asJSON)
	for _, f := range []*follower{other, s.follow("s", "Last-Event-ID: "+stalled.id)} {
		var rows []struct{}
		f.next()
		if must(t, json.Unmarshal([]byte(f.data), &rows)); len(rows) != 20000 {
			t.Errorf("the event has %d rows", len(rows))
		}
		s.expect(f.next(), `event: changes [{"_op":"+","note":"last"}]`)
	}
}
