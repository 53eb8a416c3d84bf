package dataset

import (
	"math"
	"strconv"
	"time"

	"github.com/streamsql/streamsql/connector/nexmark"
)

// Nexmark has so many events, and a side table. Its bids are dealt to two files, each of which spans the whole run,
// so an engine must read them side by side.
var Nexmark = Kind{"nexmark", fillNexmark}

// Bids has so many of Nexmark's bids, in one file.
var Bids = Kind{"bids", fillBids}

const (
	sideRows   = 10000
	bidColumns = "auction bidder price channel url date_time extra"
)

func fillNexmark(out *folder, size int, seed uint64) {
	side := out.table("side_input", 1, "id label")
	for i := range sideRows {
		side.write(i, strconv.Itoa(i))
	}
	people := out.table("person", 1, "id name email_address credit_card city state date_time extra")
	auctions := out.table("auction", 1, "id item_name description initial_bid reserve date_time expires seller category extra")
	bids := out.table("bid", 2, bidColumns)
	for event := range (nexmark.Run{Seed: seed, Events: size}).From(0) {
		switch p, a := event.Person, event.Auction; {
		case p != nil:
			people.write(p.ID, p.Name, p.EmailAddress, p.CreditCard, p.City, p.State, stamp(p.DateTime), p.Extra)
		case a != nil:
			auctions.write(a.ID, a.ItemName, a.Description, a.InitialBid, a.Reserve, stamp(a.DateTime), stamp(a.Expires),
				a.Seller, a.Category, a.Extra)
		default:
			writeBid(bids, event.Bid)
		}
	}
}

func fillBids(out *folder, size int, seed uint64) {
	bids := out.table("bid", 1, bidColumns)
	for event := range (nexmark.Run{Seed: seed, Events: math.MaxInt}).From(0) {
		if bids.rows == size {
			return
		}
		if event.Person == nil && event.Auction == nil {
			writeBid(bids, event.Bid)
		}
	}
}

func writeBid(t *table, b nexmark.Bid) {
	t.write(b.Auction, b.Bidder, b.Price, b.Channel, b.URL, stamp(b.DateTime), b.Extra)
}

func stamp(at time.Time) string { return at.Format("2006-01-02 15:04:05.000") }
