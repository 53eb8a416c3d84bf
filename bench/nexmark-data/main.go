// Command nexmark-data writes a Nexmark data set as CSV and as JSON Lines.
//
//	go run ./bench/nexmark-data -events 5000000 -seed 1 -out DIR
//
// The files are DIR/{csv,json}/{person,auction,bid,side_input}/N.{csv,json}.
// DIR/events, written last, holds the event count.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	round       = 50 // events in a round: 1 person, 3 auctions, 46 bids
	eventsPerMs = 10
	maxDelayMs  = 3000 // below the 4 s watermark, so no row is ever late
	firstID     = 1000
	hotSpan     = 100  // the hot id moves on every so many ids
	openItems   = 100  // bids go to this many of the newest auctions
	activeUsers = 1000 // bids and auctions come from this many of the newest people
	idLead      = 10   // a reference may run this far ahead of the newest id
	sideRows    = 10000
)

var (
	origin = time.Date(2025, 1, 1, 7, 59, 30, 0, time.UTC) // q14's label changes at 08:00
	states = strings.Fields("AZ CA ID OR WA WY")
	cities = strings.Split("Tucson,San Diego,Santa Barbara,Nampa,Eugene,Salem,Tacoma,Spokane,Yakima,Laramie", ",")
	given  = strings.Fields("Ada Boris Chen Dalia Emeka Freya Goran Hana Ivan Jamila Kenji")
	family = strings.Fields("Alvarez Becker Costa Dubois Eriksen Fofana Gupta Haddad Ito")
)

// A table deals its rows in turn to its files, in both formats.
type table struct {
	columns   []string
	csv, json []*bufio.Writer
	files     []*os.File
	rows      int
}

func newTable(dir, name string, parts int, columns string) *table {
	t := &table{columns: strings.Fields(columns)}
	for format, writers := range map[string]*[]*bufio.Writer{"csv": &t.csv, "json": &t.json} {
		sub := filepath.Join(dir, format, name)
		check(os.MkdirAll(sub, 0o755))
		for part := range parts {
			f, err := os.Create(filepath.Join(sub, fmt.Sprintf("%d.%s", part, format)))
			check(err)
			t.files = append(t.files, f)
			*writers = append(*writers, bufio.NewWriterSize(f, 1<<20))
		}
	}
	return t
}

// write takes ints and strings; no generated string needs escaping.
// Write errors are sticky, and close reports them.
func (t *table) write(row []any) {
	part := t.rows % len(t.csv)
	t.rows++
	c, j := t.csv[part].AvailableBuffer(), append(t.json[part].AvailableBuffer(), '{')
	for i, value := range row {
		text, quoted := value.(string)
		quote := `"`
		if !quoted {
			text, quote = strconv.Itoa(value.(int)), ""
		}
		c = append(append(c, text...), ',')
		for _, s := range [...]string{`"`, t.columns[i], `":`, quote, text, quote, ","} {
			j = append(j, s...)
		}
	}
	_, csvErr := t.csv[part].Write(append(c[:len(c)-1], '\n'))
	_, jsonErr := t.json[part].Write(append(j[:len(j)-1], '}', '\n'))
	check(errors.Join(csvErr, jsonErr))
}

func (t *table) close() {
	for part := range t.csv {
		check(errors.Join(t.csv[part].Flush(), t.json[part].Flush()))
	}
	for _, f := range t.files {
		check(f.Close())
	}
}

type channel struct{ name, url string }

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

func stamp(ms int) string {
	return origin.Add(time.Duration(ms) * time.Millisecond).Format("2006-01-02 15:04:05.000")
}

func (g *generator) person(n, ms int) []any {
	name := pick(g, given) + " " + pick(g, family)
	email := g.text(3, 7, 0) + "@" + g.text(3, 5, 0) + ".com"
	card := fmt.Sprintf("%04d %04d %04d %04d", g.IntN(1e4), g.IntN(1e4), g.IntN(1e4), g.IntN(1e4))
	city, state := pick(g, cities), pick(g, states)
	extra := g.padding(200 - 8 - len(name+email+card+city+state))
	return []any{firstID + n, name, email, card, city, state, stamp(ms), extra}
}

func (g *generator) auction(n, ms int) []any {
	const meanLifeMs = openItems * round / 3 / eventsPerMs
	item, description, opening := g.text(3, 20, ' '), g.text(3, 100, ' '), g.price()
	return []any{
		firstID + n, item, description, opening, opening + g.price(),
		stamp(ms), stamp(ms + 1 + g.IntN(2*meanLifeMs)),
		g.reference(n/3, activeUsers, 4, 0), 10 + g.IntN(5),
		g.padding(500 - 48 - len(item) - len(description)),
	}
}

func (g *generator) bid(newestPerson, ms int) []any {
	c := pick(g, pick(g, [][]channel{g.hot, g.cold}))
	return []any{
		g.reference(3*newestPerson+2, openItems, 2, 0), g.reference(newestPerson, activeUsers, 4, 1),
		g.price(), c.name, c.url, stamp(ms), g.padding(100 - 32),
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	log.SetFlags(0)
	events := flag.Int("events", 5_000_000, "number of events")
	seed := flag.Uint64("seed", 1, "random seed")
	parts := flag.Int("bid-files", 2, "number of bid files; each spans the whole run")
	out := flag.String("out", "", "output directory; must be new or empty")
	flag.Parse()
	if old, _ := os.ReadDir(*out); *out == "" || len(old) > 0 || *events < 1 || *parts < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}

	people := newTable(*out, "person", 1, "id name email_address credit_card city state date_time extra")
	auctions := newTable(*out, "auction", 1,
		"id item_name description initial_bid reserve date_time expires seller category extra")
	bids := newTable(*out, "bid", *parts, "auction bidder price channel url date_time extra")
	side := newTable(*out, "side_input", 1, "id label")
	for i := range sideRows {
		side.write([]any{i, strconv.Itoa(i)})
	}

	type event struct {
		table *table
		row   []any
	}
	g := newGenerator(*seed)
	due := map[int][]event{} // by the millisecond at which they are written
	for ms, n := 0, 0; n < *events || len(due) > 0; ms++ {
		for ; n < min(*events, (ms+1)*eventsPerMs); n++ {
			var e event
			switch r, slot := n/round, n%round; {
			case slot == 0:
				e = event{people, g.person(r, ms)}
			case slot <= 3:
				e = event{auctions, g.auction(3*r+slot-1, ms)}
			default:
				e = event{bids, g.bid(r, ms)}
			}
			at := ms
			if g.IntN(10) == 0 {
				at += 1 + g.IntN(maxDelayMs)
			}
			due[at] = append(due[at], e)
		}
		for _, e := range due[ms] {
			e.table.write(e.row)
		}
		delete(due, ms)
	}
	for _, t := range []*table{people, auctions, bids, side} {
		t.close()
	}
	check(os.WriteFile(filepath.Join(*out, "events"), fmt.Appendln(nil, *events), 0o644))
}
