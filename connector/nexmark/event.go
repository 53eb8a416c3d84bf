// Package nexmark generates the events of the Nexmark benchmark's online auction.
//
// People, auctions and bids come 1:3:46, with Nexmark's hot keys and record sizes, at 10,000 events a second of
// event time. One event in ten arrives up to MaxDelay behind its time. A seed fixes every event and their order.
package nexmark

import (
	"iter"
	"time"
)

// MaxDelay is the most that an event is behind those before it.
const MaxDelay = maxDelayMs * time.Millisecond

const (
	maxDelayMs  = 3000
	eventsPerMs = 10
)

// A Person has signed up. Extra, here and in the other events, pads the record to its usual size.
type Person struct {
	ID                                          int
	Name, EmailAddress, CreditCard, City, State string
	DateTime                                    time.Time
	Extra                                       string
}

// An Auction has opened. Prices are in cents.
type Auction struct {
	ID                    int
	ItemName, Description string
	InitialBid, Reserve   int
	DateTime, Expires     time.Time
	Seller, Category      int
	Extra                 string
}

// A Bid may name an auction or a bidder that has yet to arrive.
type Bid struct {
	Auction, Bidder, Price int
	Channel, URL           string
	DateTime               time.Time
	Extra                  string
}

// An Event is a person or an auction if either is set, and otherwise a bid, which costs no allocation.
type Event struct {
	Person  *Person
	Auction *Auction
	Bid     Bid
}

// A Run is a sequence of events. With math.MaxInt of them it is endless.
type Run struct {
	Seed   uint64
	Events int
}

// From yields the events in order of arrival, starting at an index. All draw on one random sequence, so those
// before the index are generated and dropped.
func (r Run) From(index int) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		g := newGenerator(r.Seed)
		due := make([][]Event, maxDelayMs+1) // a ring, by the millisecond of arrival
		for ms, made, arrived := 0, 0, 0; arrived < r.Events; ms++ {
			for ; made < min(r.Events, (ms+1)*eventsPerMs); made++ {
				event := g.event(made, origin.Add(time.Duration(ms)*time.Millisecond))
				slot := &due[(ms+g.delayMs())%len(due)]
				*slot = append(*slot, event)
			}
			slot := &due[ms%len(due)]
			for _, event := range *slot {
				if arrived++; arrived > index && !yield(event) {
					return
				}
			}
			*slot = (*slot)[:0]
		}
	}
}
