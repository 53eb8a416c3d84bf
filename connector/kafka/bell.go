package kafka

import (
	"context"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/streamsql/streamsql/sqlerr"
)

// A topic is listed at most every shortestWait, however busy, and at least every longestWait, for new partitions.
const (
	shortestWait = 5 * time.Millisecond
	longestWait  = time.Second
)

// A bell rings when a broker has records past the listed ends. Each broker holds a fetch until then. That has
// a client of its own, as a broker answers one connection's requests in order.
type bell struct {
	mu      sync.Mutex
	client  *kgo.Client
	waiting map[int32]bool // by broker
	rung    chan struct{}
}

func (s *source) Wait(ctx context.Context) {
	earliest := time.After(shortestWait)
	select {
	case <-s.listen():
	case <-time.After(longestWait):
	case <-ctx.Done():
	}
	<-earliest
}

// listen has every leader that holds no fetch take one.
func (s *source) listen() <-chan struct{} {
	b := &s.bell
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.client == nil && s.ctx.Err() == nil {
		b.client, _ = kgo.NewClient(s.client...) // the source has made one with the same options
		b.waiting, b.rung = map[int32]bool{}, make(chan struct{}, 1)
	}
	ends := map[int32]map[int32]int64{}
	logs, _ := s.known()
	for _, l := range logs {
		if leader := l.leader.Load(); !b.waiting[leader] && s.ctx.Err() == nil {
			if ends[leader] == nil {
				ends[leader] = map[int32]int64{}
			}
			ends[leader][l.partition] = l.end.Load()
		}
	}
	for leader, offsets := range ends {
		b.waiting[leader] = true
		go s.hold(leader, offsets)
	}
	return b.rung
}

func (s *source) hold(leader int32, ends map[int32]int64) {
	defer sqlerr.Recover(new(error)) // which logs it
	b, request := &s.bell, s.fetchRequest(1, ends)
	if _, err := request.RequestWith(s.ctx, b.client.Broker(int(leader))); err != nil {
		time.Sleep(fetchPause) // the next listing reports it
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.waiting, leader)
	select {
	case b.rung <- struct{}{}:
	default:
	}
}

func (b *bell) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.client != nil {
		b.client.Close()
	}
}
