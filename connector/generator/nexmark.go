package generator

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/nexmark"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

type event = *nexmark.Event

// A field has one of its functions.
type field struct {
	number func(event) int
	text   func(event) string
	time   func(event) time.Time
}

var nexmarkTables = map[string]map[string]field{
	"person": {
		"id":            {number: func(e event) int { return e.Person.ID }},
		"name":          {text: func(e event) string { return e.Person.Name }},
		"email_address": {text: func(e event) string { return e.Person.EmailAddress }},
		"credit_card":   {text: func(e event) string { return e.Person.CreditCard }},
		"city":          {text: func(e event) string { return e.Person.City }},
		"state":         {text: func(e event) string { return e.Person.State }},
		"date_time":     {time: func(e event) time.Time { return e.Person.DateTime }},
		"extra":         {text: func(e event) string { return e.Person.Extra }},
	},
	"auction": {
		"id":          {number: func(e event) int { return e.Auction.ID }},
		"item_name":   {text: func(e event) string { return e.Auction.ItemName }},
		"description": {text: func(e event) string { return e.Auction.Description }},
		"initial_bid": {number: func(e event) int { return e.Auction.InitialBid }},
		"reserve":     {number: func(e event) int { return e.Auction.Reserve }},
		"date_time":   {time: func(e event) time.Time { return e.Auction.DateTime }},
		"expires":     {time: func(e event) time.Time { return e.Auction.Expires }},
		"seller":      {number: func(e event) int { return e.Auction.Seller }},
		"category":    {number: func(e event) int { return e.Auction.Category }},
		"extra":       {text: func(e event) string { return e.Auction.Extra }},
	},
	"bid": {
		"auction":   {number: func(e event) int { return e.Bid.Auction }},
		"bidder":    {number: func(e event) int { return e.Bid.Bidder }},
		"price":     {number: func(e event) int { return e.Bid.Price }},
		"channel":   {text: func(e event) string { return e.Bid.Channel }},
		"url":       {text: func(e event) string { return e.Bid.URL }},
		"date_time": {time: func(e event) time.Time { return e.Bid.DateTime }},
		"extra":     {text: func(e event) string { return e.Bid.Extra }},
	},
}

func (f field) kind() vector.Kind {
	switch {
	case f.number != nil:
		return vector.Int8
	case f.text != nil:
		return vector.Text
	}
	return vector.Timestamp
}

type auction struct {
	*source
	table string
	seed  int64
}

// NewNexmark returns a source of the people, auctions or bids among Nexmark's events.
func NewNexmark(given spec.Spec) (exec.Source, error) {
	a := &auction{source: &source{Spec: given}, seed: 1}
	err := a.apply("events", map[string]option.Setter{
		"table": option.OneOf(&a.table, slices.Sorted(maps.Keys(nexmarkTables))...),
		"seed":  option.Count(&a.seed, math.MaxInt64),
	})
	if err != nil {
		return nil, err
	}
	if a.table == "" {
		return nil, option.Missing("table").WithHint("It is 'person', 'auction' or 'bid'.")
	}
	for _, column := range given.Columns {
		f, known := nexmarkTables[a.table][column.Name]
		if !known {
			return nil, sqlerr.New(pgerrcode.UndefinedColumn, "a Nexmark %s has no column %q", a.table, column.Name).
				Suggest(column.Name, slices.Sorted(maps.Keys(nexmarkTables[a.table])))
		}
		if kind := column.Type.Kind; kind != f.kind() && (f.time == nil || kind != vector.TimestampTZ) {
			return nil, sqlerr.New(pgerrcode.DatatypeMismatch, "column %q must be of type %s", column.Name, f.kind().Type())
		}
	}
	a.newFiller = a.filler
	return a.source, nil
}

func (a *auction) filler(needed []int) func(*vector.Batch, int64, int64) {
	var fields []field
	for _, position := range needed {
		fields = append(fields, nexmarkTables[a.table][a.Columns[position].Name])
	}
	events, e := nexmark.NewIndex(uint64(a.seed), a.rate), new(nexmark.Event)
	return func(b *vector.Batch, from, limit int64) {
		for n := from; n < limit; n++ {
			if nexmark.TableOf(n) != a.table {
				continue
			}
			arrival := nexmark.UsualArrival(n)
			if a.rate > 0 {
				arrival = a.dueAt(n)
			}
			*e = events.At(n, arrival)
			for i, f := range fields {
				a.appendField(b.Columns[i], f, e)
			}
			b.Len++
		}
	}
}

func (a *auction) appendField(v *vector.Vector, f field, e event) {
	switch {
	case f.number != nil:
		v.AppendWord(int64(f.number(e)))
	case f.text != nil:
		v.AppendString(f.text(e))
	default:
		v.AppendWord(a.timeIn(v.Kind, f.time(e)))
	}
}
