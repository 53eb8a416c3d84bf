package nexmark

import (
	"cmp"
	"math/rand/v2"
	"time"
)

const usualRate = 1000 * eventsPerMs

// An Index makes any event without those before it, as a source must. Its events are like a Run's, but not the same.
// One goroutine uses it.
type Index struct {
	*generator
	random *rand.PCG
	seed   uint64
	rate   int64
}

// NewIndex returns one for events that come at a rate, which sets how long auctions last. Zero is the usual rate.
func NewIndex(seed uint64, rate int64) *Index {
	x := &Index{generator: newGenerator(seed), random: new(rand.PCG), seed: seed, rate: cmp.Or(rate, usualRate)}
	x.Rand = rand.New(x.random)
	return x
}

// At returns the event that is nth to arrive, from 0.
func (x *Index) At(n int64, arrival time.Time) Event {
	const scatter = 0x9e3779b97f4a7c15 // so that neighbours draw unrelated numbers
	x.random.Seed(x.seed^uint64(n)*scatter, uint64(n)*scatter)
	e := x.event(int(n), arrival.Add(-time.Duration(x.delayMs())*time.Millisecond).Truncate(time.Millisecond))
	if a := e.Auction; a != nil {
		a.Expires = a.DateTime.Add(max(a.Expires.Sub(a.DateTime)*usualRate/time.Duration(x.rate), time.Millisecond).Truncate(time.Millisecond))
	}
	return e
}

// UsualArrival returns when the nth event of a Run is made.
func UsualArrival(n int64) time.Time {
	return origin.Add(time.Duration(n/eventsPerMs) * time.Millisecond)
}

// TableOf says whether the nth event is a "person", an "auction" or a "bid".
func TableOf(n int64) string {
	switch slot := n % round; {
	case slot == 0:
		return "person"
	case slot <= 3:
		return "auction"
	}
	return "bid"
}
