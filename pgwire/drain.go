package pgwire

import "time"

const (
	// drainTime leaves room for a checkpoint within the ten seconds that service managers commonly allow.
	drainTime = 5 * time.Second
	drainPoll = 10 * time.Millisecond
)

// drain ends each connection once it has no statement that will finish by itself. It returns when none is left, or time is up.
func (s *server) drain() {
	s.draining.Store(true)
	for deadline := time.Now().Add(drainTime); s.endResting() && time.Now().Before(deadline); {
		time.Sleep(drainPoll)
	}
}

func (s *server) endResting() (anyWorking bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.conns {
		if c.working.Load() {
			anyWorking = true
		} else {
			c.stop(nil)
		}
	}
	return anyWorking
}
