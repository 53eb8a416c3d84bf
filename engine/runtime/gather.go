package runtime

import "time"

// Writers that each wait for their last commit fall into two groups, of which one is synced while the other forms.
// Where a sync takes longer than they need to come back, it pays to wait for them and sync once for all.
const (
	leastCrowd = 8
	// returnTime is about what it takes to answer one writer and have its next commit.
	returnTime = 25 * time.Microsecond
)

// A crowd is the writers that the last sync released or kept waiting. It is the leader's.
type crowd struct {
	size     int
	syncTime time.Duration // smoothed
}

// synced notes a sync. One that is far slower than usual says little about the next.
func (c *crowd) synced(writers int, took time.Duration) {
	c.size, c.syncTime = writers, (7*c.syncTime+min(took, 2*c.syncTime+time.Millisecond))/8
}

// gather returns the waiting commits. If a crowd is due, it first gives that half the time of a sync to come.
func (q *commits) gather() []*Commit {
	q.queueMu.Lock()
	defer q.queueMu.Unlock()
	due := q.crowd.size
	if waiting := len(q.queue); waiting > 0 && waiting < due && due >= leastCrowd && q.crowd.syncTime > time.Duration(due)*returnTime {
		gathered, patience := make(chan struct{}), time.NewTimer(q.crowd.syncTime/2)
		q.due, q.gathered = due, gathered
		q.queueMu.Unlock()
		select {
		case <-gathered:
		case <-patience.C:
		}
		patience.Stop()
		q.queueMu.Lock()
	}
	waiting := q.queue
	q.queue, q.due = nil, 0
	return waiting
}

func (q *commits) enqueue(c *Commit) {
	q.queueMu.Lock()
	defer q.queueMu.Unlock()
	if q.queue = append(q.queue, c); len(q.queue) == q.due {
		close(q.gathered)
	}
}

func (q *commits) waiting() int {
	q.queueMu.Lock()
	defer q.queueMu.Unlock()
	return len(q.queue)
}
