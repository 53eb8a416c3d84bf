//go:build long

package e2e

import (
	"math/rand/v2"
	"testing"
	"time"
)

// A trial takes connectors through kills of the server and restarts of the other end, while rows flow.
type trial struct {
	flags []string // the server's
	setup string
	// step makes the nth lot of rows, from 0, at the other end. It is called while the server is up, and while it is down.
	step func(n int)
	// interrupt stops the other end and starts it again. It calls meanwhile in between.
	interrupt func(meanwhile func())
	// shown, if set, is a query whose rows may never change or go once it has returned them.
	shown string
}

// survive returns a user of the flushed server, and how many steps there have been.
func (tr trial) survive(t *testing.T) (u user, steps int) {
	random := rand.New(rand.NewPCG(1, 2))
	server := startServer(t, t.TempDir(), append(tr.flags, "--checkpoint-interval", "150ms")...)
	u = user{t, connect(t, server)}
	u.run(tr.setup)
	flow := func(most time.Duration) {
		for until := time.Now().Add(time.Duration(random.Int64N(int64(most)))); time.Now().Before(until); steps++ {
			tr.step(steps)
			time.Sleep(time.Duration(random.IntN(10)) * time.Millisecond)
		}
	}
	var shown []string
	for kill := range kills {
		if flow(300 * time.Millisecond); kill%7 == 3 {
			tr.interrupt(func() { time.Sleep(1500 * time.Millisecond) })
			flow(300 * time.Millisecond)
		} else if kill%2 == 0 {
			shown = tr.stillShown(u, shown)
			flow(20 * time.Millisecond)
		}
		server.Kill()
		flow(30 * time.Millisecond)
		must(t, server.Restart())
		u.conn = connect(t, server)
	}
	u.run("FLUSH")
	tr.stillShown(u, shown)
	t.Logf("%d steps, %d rows shown before the last kill", steps, len(shown))
	return u, steps
}

func (tr trial) stillShown(u user, before []string) []string {
	if tr.shown == "" {
		return nil
	}
	now, present := query(u.T, u.conn, tr.shown), map[string]bool{}
	for _, row := range now {
		present[row] = true
	}
	for _, row := range before {
		if !present[row] {
			u.Fatalf("the row %s was shown, and is gone", row)
		}
	}
	return now
}
