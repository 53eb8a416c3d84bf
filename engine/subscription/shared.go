package subscription

import (
	"errors"
	"sync"

	"github.com/streamsql/streamsql/vector"
)

// mostSharedBytes bounds what a delta holds in memory. A larger one is read and encoded by each subscriber, at its own pace.
const mostSharedBytes = 1 << 20

var errTooLarge = errors.New("too large to share")

// A Shared is rows that every subscriber is sent. It is safe for concurrent use.
type Shared struct {
	Rows *vector.Batch

	mu        sync.Mutex
	encodings map[string][]byte
}

// Encoded returns the rows in the form that a key names. Only the first to ask for a form encodes it.
func (s *Shared) Encoded(key string, encode func() []byte) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.encodings == nil {
		s.encodings = map[string][]byte{}
	}
	if s.encodings[key] == nil {
		s.encodings[key] = encode()
	}
	return s.encodings[key]
}

// share labels a small delta's rows once for all.
func (d *delta) share() {
	var shared []*Shared
	bytes := 0
	err := d.eachBatch(func(b *vector.Batch) error {
		if shared, bytes = append(shared, &Shared{Rows: b}), bytes+b.Size(); bytes > mostSharedBytes {
			return errTooLarge
		}
		return nil
	})
	if err == nil { // each subscriber meets any other error for itself
		d.shared, d.retracted, d.added = shared, nil, nil
	}
}

// eachBatch visits the labelled rows that are not shared.
func (d *delta) eachBatch(visit func(*vector.Batch) error) error {
	if err := eachLabelled(d.epoch, retracted, d.retracted, visit); err != nil {
		return err
	}
	return eachLabelled(d.epoch, added, d.added, visit)
}
