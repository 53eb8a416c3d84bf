package httpapi

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/streamsql/streamsql/engine"
)

func gzipped(t *testing.T, text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	must(t, err)
	must(t, w.Close())
	return packed.String()
}

func TestFormatsAndFaults(t *testing.T) {
	s := newSite(t, engine.Config{}, "CREATE STREAM s (n int NOT NULL, note text DEFAULT 'none')", "CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM s")
	const many = 30_000 // several chunks
	lines, array := strings.Repeat(`{"n": 0, "note": "],{"}`+"\n", many), "["+strings.Repeat("{\"n\": 0,\n \"note\": \"],{\"},\n", many)
	for _, c := range []struct{ query, media, body, want string }{
		{"", asLines, "\ufeff{\"n\": 1, \"NOTE\": \"a\"}\r\n\n{\"n\": 2}", `200 {"rows":2}`},
		{"", asJSON, "\ufeff [ {\"n\": 3,\n\"note\": \"b\"} ]\n", `200 {"rows":1}`},
		{"?columns=n", asJSON, "{\n\"n\": 4\n}", `200 {"rows":1}`},
		{"?delimiter=%3B", asCSV, "\ufeffNote; n\r\n\"c;\";5\r\n", `200 {"rows":1}`},
		{"?header=false&columns=n", asCSV, "6\n", `200 {"rows":1}`},
		{"", asJSON, "[]", `200 {"rows":0}`},
		{"", asCSV, "", `200 {"rows":0}`},
		{"", asLines, lines, `200 {"rows":30000}`},
		{"", asJSON, array + `{"n": 0, "note": "` + strings.Repeat("x", 1<<20) + `"}]`, `200 {"rows":30001}`},

		{"", asLines, lines + `{"n": "x"}`, `400 …22P02…line 30001, column n`},
		{"", asJSON, array + `{"note": "x"}]`, `400 …23502…?columns=a,b…record 30001`},
		{"", asJSON, array + `{"n": 1}`, `400 …22P04…cut short`},
		{"", asJSON, array + `{"n": tru}, {"n": 1}]`, `400 …22P04…record 30001`},
		{"", asJSON, "[{\"n\": 1, \"note\": \"a\nb\"}]", `400 …22P04`},
		{"", asJSON, `[{"n": 1},]`, `400 …22P04`},
		{"", asJSON, `[{"n": 1}] []`, `400 …22P04`},
		{"", asJSON, `[1]`, `400 …22P04`},
		{"", asCSV, "7,a\n", `400 …42703…header=false`},
		{"", asCSV, "n\n7\nx\n", `400 …22P02…line 3`},
		{"?colums=n", asJSON, "[]", `400 …Did you mean`},
		{"", "Content-Type: text/plain", `{"n": 1}`, `415 …0A000`},
		{"", asCSV + "; charset=latin1", "n\n1", `415 …latin1`},
	} {
		s.post("/v1/rows/s"+c.query, c.body, c.want, c.media)
	}
	packed := gzipped(t, `{"n": 7}`)
	s.post("/v1/rows/s", packed[:len(packed)-3], `400 …08P01`, asLines, "Content-Encoding: gzip")
	s.post("/v1/rows/s", "", `400 …08P01`, asLines, "Content-Encoding: gzip")
	s.post("/v1/rows/s", packed, `200 {"rows":1}`, asLines, "Content-Encoding: gzip")
	s.post("/v1/rows/v", "[]", `400 …42809`, asJSON)
	s.rows("SELECT * FROM s WHERE n > 0 ORDER BY n", `[[1,"a"],[2,null],[3,"b"],[4,"none"],[5,"c;"],[6,"none"],[7,null]]`)
	s.rows("TABLE v", "[[60008]]")

	s.sql("CREATE STREAM timed (ts timestamp, WATERMARK FOR ts AS ts)", "200 ")
	s.post("/v1/rows/timed?epoch_unit=seconds", `[{"ts": 60}, {"ts": 1}]`, `200 {"rows":2,"notices":[…1 row was late`, asJSON)
	s.rows("SELECT max(ts) FROM timed", `[["1970-01-01T00:01:00"]]`)
}

func TestBodiesThatAreCutOrTooLarge(t *testing.T) {
	s := newSite(t, engine.Config{}, "CREATE STREAM s (n int)")
	for length, want := range map[int]string{100: "HTTP/1.1 …\"error\"", maxBatchBytes + 1: "HTTP/1.1 413…54000"} {
		socket, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		must(t, err)
		_, err = fmt.Fprintf(socket, "POST /v1/rows/s HTTP/1.1\r\nHost: localhost\r\n%s\r\nContent-Length: %d\r\n\r\nn\n1\n", asCSV, length)
		must(t, err)
		must(t, socket.(*net.TCPConn).CloseWrite())
		reply, _ := io.ReadAll(socket)
		s.expect(string(reply), want)
		must(t, socket.Close())
	}
	s.rows("TABLE s", "[]")
	s.sql(gzipped(t, strings.Repeat(" ", maxQueryBytes+1)), "413 …54000", "Content-Encoding: gzip")
	s.sql("SELECT 1", "431 ", "Padding: "+strings.Repeat("x", 2*maxHeaderBytes))
}

func TestIdempotencyKeys(t *testing.T) {
	clock := clockwork.NewFakeClockAt(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC))
	config := engine.Config{DataDir: t.TempDir(), Clock: clock}
	s := newSite(t, config, "CREATE STREAM s (n int)", "CREATE TABLE t (n int PRIMARY KEY)")
	const row, key, fresh, replayed = `{"n": 1}`, "Idempotency-Key: k", `200 {"rows":1}`, `200 {"rows":1,"replayed":true}`

	s.post("/v1/rows/s", `{"n": "x"}`, "400 ", asJSON, key) // which does not take the key
	hung, release := io.Pipe()
	var attempts sync.WaitGroup
	attempts.Go(func() { s.expect(s.do("POST /v1/rows/s", hung, asJSON, key), replayed) })
	_, err := io.WriteString(release, row)
	must(t, err)
	for _, name := range []string{"s", "t"} {
		var retries sync.WaitGroup
		replies := make([]string, 8)
		for i := range replies {
			retries.Go(func() { replies[i] = s.do("POST /v1/rows/"+name, strings.NewReader(row), asJSON, key) })
		}
		retries.Wait()
		slices.Sort(replies)
		s.expect(strings.Join(replies, ""), strings.Repeat(replayed+"…", len(replies)-1)+fresh)
	}
	must(t, release.Close())
	attempts.Wait()
	s.post("/v1/rows/s", `{"n": 2}`, "422 …22000", asJSON, key)
	s.post("/v1/rows/s?columns=n", row, "422 ", asJSON, key)
	s.post("/v1/rows/s", row, "400 ", asJSON, "Idempotency-Key: ")
	s.post("/v1/rows/t", row, "409 …23505", asJSON)

	for _, want := range []string{replayed, fresh, replayed, fresh} {
		s.stop()
		clock.Advance(13 * time.Hour)
		s = newSite(t, config)
		s.post("/v1/rows/s", gzipped(t, row), want, asJSON, key, "Content-Encoding: gzip")
	}
	s.rows("SELECT count(*) FROM s", "[[3]]")
}

func TestNamesStayNames(t *testing.T) {
	s := newSite(t, engine.Config{}, `CREATE SCHEMA "a.b"`, `CREATE TABLE "a.b"."X/""; --" (n int)`, "CREATE TABLE t (n int)")
	const name = "X%2F%22%3B%20--?schema=a.b"
	s.post("/v1/rows/"+name, `{"n": 1}`, "200 ", asJSON)
	s.expect(s.follow(name).next(), `event: snapshot…"n":1`)
	for _, name := range []string{"T", "public.t", "t%3BDROP%20TABLE%20t", "t%20AFTER%201"} {
		s.post("/v1/rows/"+name, "[]", "404 …42P01", asJSON)
		s.expect(s.do("GET /v1/changes/"+name, nil), "404 …42P01")
	}
	s.expect(s.do("GET /v1/changes/t", nil, "Last-Event-ID: 1; DROP TABLE t"), "400 …22023")
}
