package nexmark

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

const (
	round       = 50 // events in a round: 1 person, 3 auctions, 46 bids
	firstID     = 1000
	hotSpan     = 100  // the hot id moves on every so many ids
	openItems   = 100  // bids go to this many of the newest auctions
	activeUsers = 1000 // bids and auctions come from this many of the newest people
	idLead      = 10   // a reference may run this far ahead of the newest id
)

var (
	origin = time.Date(2025, 1, 1, 7, 59, 30, 0, time.UTC) // so that even a short run spans two hours of the day
	states = strings.Fields("AZ CA ID OR WA WY")
	cities = strings.Split("Tucson,San Diego,Santa Barbara,Nampa,Eugene,Salem,Tacoma,Spokane,Yakima,Laramie", ",")
	given  = strings.Fields("Ada Boris Chen Dalia Emeka Freya Goran Hana Ivan Jamila Kenji")
	family = strings.Fields("Alvarez Becker Costa Dubois Eriksen Fofana Gupta Haddad Ito")
)

type channel struct{ name, url string }

// A generator draws events. The order of its draws is part of what a seed means.
type generator struct {
	*rand.Rand
	filler    string
	hot, cold []channel
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.filler = g.text(1<<20, 1<<20+1, 0)
	url := func() string {
		return fmt.Sprintf("https://www.example.com/%s/%s/%s/item.htm?query=1",
			g.text(3, 5, '_'), g.text(3, 5, '_'), g.text(3, 5, '_'))
	}
	for _, name := range strings.Fields("Apple Google Facebook Baidu") {
		g.hot = append(g.hot, channel{name, url()})
	}
	for i := range 10000 {
		c := channel{fmt.Sprint("channel-", i), url()}
		if g.IntN(10) > 0 {
			c.url += fmt.Sprint("&channel_id=", g.Int32())
		}
		g.cold = append(g.cold, c)
	}
	return g
}

func (g *generator) event(n int, at time.Time) Event {
	switch rounds, slot := n/round, n%round; {
	case slot == 0:
		return Event{Person: g.person(rounds, at)}
	case slot <= 3:
		return Event{Auction: g.auction(3*rounds+slot-1, at)}
	default:
		return Event{Bid: g.bid(rounds, at)}
	}
}

func (g *generator) delayMs() int {
	if g.IntN(10) > 0 {
		return 0
	}
	return 1 + g.IntN(maxDelayMs)
}

func (g *generator) person(n int, at time.Time) *Person {
	p := &Person{
		ID:           firstID + n,
		Name:         pick(g, given) + " " + pick(g, family),
		EmailAddress: g.text(3, 7, 0) + "@" + g.text(3, 5, 0) + ".com",
		CreditCard:   fmt.Sprintf("%04d %04d %04d %04d", g.IntN(1e4), g.IntN(1e4), g.IntN(1e4), g.IntN(1e4)),
		City:         pick(g, cities),
		State:        pick(g, states),
		DateTime:     at,
	}
	p.Extra = g.padding(200 - 8 - len(p.Name+p.EmailAddress+p.CreditCard+p.City+p.State))
	return p
}

func (g *generator) auction(n int, at time.Time) *Auction {
	const meanLifeMs = openItems * round / 3 / eventsPerMs
	item, description, opening := g.text(3, 20, ' '), g.text(3, 100, ' '), g.price()
	return &Auction{
		ID:          firstID + n,
		ItemName:    item,
		Description: description,
		InitialBid:  opening,
		Reserve:     opening + g.price(),
		DateTime:    at,
		Expires:     at.Add(time.Duration(1+g.IntN(2*meanLifeMs)) * time.Millisecond),
		Seller:      g.reference(n/3, activeUsers, 4, 0),
		Category:    10 + g.IntN(5),
		Extra:       g.padding(500 - 48 - len(item) - len(description)),
	}
}

func (g *generator) bid(newestPerson int, at time.Time) Bid {
	c := pick(g, pick(g, [][]channel{g.hot, g.cold}))
	return Bid{
		Auction:  g.reference(3*newestPerson+2, openItems, 2, 0),
		Bidder:   g.reference(newestPerson, activeUsers, 4, 1),
		Price:    g.price(),
		Channel:  c.name,
		URL:      c.url,
		DateTime: at,
		Extra:    g.padding(100 - 32),
	}
}

// text returns lo to hi-1 letters; unless gap is 0, it replaces some inner ones.
func (g *generator) text(lo, hi int, gap byte) string {
	b := make([]byte, lo+g.IntN(hi-lo))
	for i := range b {
		b[i] = byte('a' + g.IntN(26))
		if gap != 0 && i > 0 && i < len(b)-1 && g.IntN(13) == 0 {
			b[i] = gap
		}
	}
	return string(b)
}

// padding returns n letters, give or take a fifth.
func (g *generator) padding(n int) string {
	n += g.IntN(2*(n/5)+1) - n/5
	return g.filler[g.IntN(len(g.filler)-n):][:n]
}

// price is log-uniform from one dollar to a million, in cents.
func (g *generator) price() int { return int(math.Round(100 * math.Pow(10, 6*g.Float64()))) }

// reference returns the hot id, except one time in odds, when it returns a recent one.
func (g *generator) reference(newest, recent, odds, hotOffset int) int {
	if g.IntN(odds) > 0 {
		return firstID + newest - newest%hotSpan + hotOffset
	}
	oldest := max(0, newest+1-recent)
	return firstID + oldest + g.IntN(newest+1-oldest+idLead)
}

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }
