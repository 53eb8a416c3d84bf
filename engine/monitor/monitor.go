// Package monitor lets others see and await the progress of a goroutine that retries what fails.
package monitor

import (
	"context"
	"sync"
	"time"
)

// The pause before a retry doubles from the first to the longest.
const (
	firstPause   = 50 * time.Millisecond
	longestPause = 5 * time.Second
)

// Health is how the attempts have gone.
type Health struct {
	Failing   bool
	LastError error // kept after a recovery
	FailedAt  time.Time

	failures, streak int // in all, and in a row
}

// A Monitor holds a state. The zero Monitor is ready, and safe for concurrent use.
type Monitor[T any] struct {
	mu      sync.Mutex
	state   T
	health  Health
	changed chan struct{} // closed at the next change, if anyone is waiting
	hurry   chan struct{} // closed to end a pause, if there is one
}

// Get returns how things stand.
func (m *Monitor[T]) Get() (T, Health) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.state, m.health
}

// Update changes the state, and wakes those that wait.
func (m *Monitor[T]) Update(change func(*T)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.state)
	signal(&m.changed)
}

func signal(c *chan struct{}) {
	if *c != nil {
		close(*c)
		*c = nil
	}
}

// Fail records a failure, and pauses before the next attempt. It returns an error only if ctx has ended.
func (m *Monitor[T]) Fail(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	hurry, pause := make(chan struct{}), time.Duration(0)
	m.Update(func(*T) {
		h := m.health
		pause = min(firstPause<<min(h.streak, 16), longestPause)
		m.hurry, m.health = hurry, Health{true, cause, time.Now(), h.failures + 1, h.streak + 1}
	})
	select {
	case <-time.After(pause):
	case <-hurry:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// Succeed records that an attempt has worked.
func (m *Monitor[T]) Succeed() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.health.Failing, m.health.streak = false, 0
}

// Wait returns when done is true of the state, however long failures delay that.
func (m *Monitor[T]) Wait(ctx context.Context, done func(T) (bool, error)) error {
	return m.wait(ctx, done, func(Health) error { return nil })
}

// Demand is Wait for a client. It cuts a pause short, and returns the error if a retry then fails.
func (m *Monitor[T]) Demand(ctx context.Context, done func(T) (bool, error)) error {
	known := -1
	return m.wait(ctx, done, func(h Health) error {
		if known < 0 {
			known = h.failures
		}
		if h.failures > known && h.streak > 1 {
			return h.LastError
		}
		if h.Failing && ctx.Err() == nil {
			m.mu.Lock()
			defer m.mu.Unlock()
			signal(&m.hurry)
		}
		return nil
	})
}

func (m *Monitor[T]) wait(ctx context.Context, done func(T) (bool, error), giveUp func(Health) error) error {
	for {
		m.mu.Lock()
		if m.changed == nil {
			m.changed = make(chan struct{})
		}
		state, health, changed := m.state, m.health, m.changed
		m.mu.Unlock()
		if ok, err := done(state); ok || err != nil {
			return err
		}
		if err := giveUp(health); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
