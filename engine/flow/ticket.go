package flow

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/streamsql/streamsql/engine/source"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// A ticket is all that is not determined about an epoch's reading of sources. A view journals it before it reads.
type ticket struct {
	Clock   time.Time
	Morsels int
	News    []*source.News // for each source
}

// While there is a backlog a ticket grows until it lasts about ticketTime, so that its sync costs little and
// results still come often. But an epoch that revises most of a result is slow however little it reads, so
// a ticket is also at least half of what the backlog has given so far, up to amortizingMorsels.
const (
	amortizingMorsels  = 256
	firstTicketMorsels = 32
	ticketTime         = 200 * time.Millisecond
)

// TicketKinds are the columns of the log that the journal keeps for a view: a ticket, as JSON.
var TicketKinds = []vector.Kind{vector.Text}

// nextTicket returns nil if the sources have nothing to read or tell.
func (f *Flow) nextTicket(ctx context.Context) (*ticket, error) {
	if len(f.sources) == 0 {
		return nil, nil
	}
	next := &ticket{Morsels: firstTicketMorsels}
	for _, c := range f.sources {
		news, err := c.Poll(ctx)
		if err != nil {
			return nil, err
		}
		next.News = append(next.News, news)
	}
	if !slices.ContainsFunc(next.News, func(news *source.News) bool { return news != nil }) {
		return nil, nil
	}
	if next.Clock = f.wall.Now(); f.issued != nil {
		growth := float64(ticketTime) / float64(max(next.Clock.Sub(f.issued.Clock), ticketTime/8))
		next.Morsels = max(int(float64(f.issued.Morsels)*growth), min(f.backlogRead/2, amortizingMorsels), 1)
	}
	return next, nil
}

// issueTicket journals the next, if there is one.
func (v *View) issueTicket(ctx context.Context) error {
	t, err := v.nextTicket(ctx)
	if t == nil {
		return err
	}
	if err := v.store.CheckFloor(); err != nil {
		return err
	}
	text, err := json.Marshal(t)
	if err != nil {
		return err
	}
	b := vector.NewBatch(TicketKinds)
	b.Columns[0].AppendBytes(text)
	b.Len = 1
	return v.host.Append(v.object.ID, b)
}

func readTicket(piece storage.Piece) (*ticket, error) {
	b, err := piece.Read()
	if err != nil {
		return nil, err
	}
	t := new(ticket)
	return t, json.Unmarshal(b.Columns[0].Bytes(0), t)
}

// redeem reads the sources as far as a ticket says.
func (f *Flow) redeem(ctx context.Context, t *ticket) error {
	for i, news := range t.News {
		if err := f.sources[i].Apply(news); err != nil {
			return err
		}
	}
	stall := func(cause error) error {
		if f.id == 0 && !exec.IsOutage(cause) {
			return cause // a query's client is told, and can start again
		}
		return f.status.Fail(ctx, cause)
	}
	for left := t.Morsels; ; f.status.Succeed() {
		f.reportSources()
		if !slices.ContainsFunc(f.sources, (*source.Cursor).Unread) {
			f.issued, f.backlogRead = nil, 0
			return nil
		}
		if f.issued = t; left <= 0 || f.satisfied() {
			return nil
		}
		morsels, err := source.ReadRound(ctx, f.sources, t.Clock, f.driver.runMorsels(ctx), stall)
		if err != nil {
			return err
		}
		left, f.backlogRead = left-morsels, f.backlogRead+morsels
	}
}
