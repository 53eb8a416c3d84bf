//go:build long

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Senders post batches until each is acknowledged, so kills fall in the middle of requests, and of the webhooks' own.
func TestHTTPSurvivesKills(t *testing.T) {
	const senders, rowsPerBatch = 3, 20
	appended, counted := startReceiver(t), startReceiver(t)
	appended.answerWith(func(http.ResponseWriter, *http.Request) { time.Sleep(rand.N(5 * time.Millisecond)) })
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())

	var sending sync.WaitGroup
	var batches, replays atomic.Int64
	var enough atomic.Bool
	send := func() {
		for !enough.Load() {
			batch, lines := int(batches.Add(1)), ""
			for n := range rowsPerBatch {
				lines += fmt.Sprintf("{\"n\": %d}\n", batch*rowsPerBatch+n)
			}
			for reply := ""; !strings.HasPrefix(reply, "200 ") && t.Context().Err() == nil; time.Sleep(5 * time.Millisecond) {
				if reply = postRows("http://"+free.Addr().String()+"/v1/rows/s", fmt.Sprint(batch), lines); strings.HasSuffix(reply, `"replayed":true}`) {
					replays.Add(1)
				}
			}
		}
	}
	u, _ := trial{
		flags: []string{"--http", free.Addr().String()},
		setup: "CREATE STREAM s (n int);" +
			"CREATE SINK appending" + appended.with(", concurrency = 3, batch_rows = 7") + "AS TABLE s;" +
			"CREATE SINK counting" + counted.with("") + "AS SELECT count(*) AS n FROM s",
		step: func(step int) {
			for i := 0; step == 0 && i < senders; i++ {
				sending.Go(send)
			}
		},
		interrupt: appended.restart,
		shown:     "TABLE s",
	}.survive(t)
	enough.Store(true)
	sending.Wait()

	rows := int(batches.Load()) * rowsPerBatch
	u.expect("SELECT count(*), count(DISTINCT n) FROM s", fmt.Sprint(rows, rows))
	if totals := counted.net(); len(totals) != 1 || totals[rows] != 1 {
		t.Errorf("of %d rows, the changes to their count come to %v", rows, totals)
	}
	delivered := appended.net()
	for n := rowsPerBatch; n < rowsPerBatch+rows; n++ {
		if delivered[n] != 1 {
			t.Fatalf("row %d came under %d IDs", n, delivered[n])
		}
	}
	bodies, requests := appended.received()
	if t.Logf("%d rows, %d replays, %d webhook requests for %d IDs", rows, replays.Load(), requests, len(bodies)); replays.Load() == 0 {
		t.Error("no kill fell between a commit and its reply")
	}
}

// net adds up the rows that have come, taking each ID once.
func (r *receiver) net() map[int]int {
	totals := map[int]int{}
	bodies, _ := r.received()
	for _, body := range bodies {
		var rows []struct {
			Op string `json:"_op"`
			N  int
		}
		must(r.t, json.Unmarshal([]byte(body), &rows))
		for _, row := range rows {
			if totals[row.N]++; row.Op == "-" {
				totals[row.N] -= 2
			}
			if totals[row.N] == 0 {
				delete(totals, row.N)
			}
		}
	}
	return totals
}
