// Package webhook is a sink that posts rows to a URL, as JSON arrays, at least once.
//
// A delivery is cut into requests by its rows alone, so after a crash an ID has the same body.
package webhook

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/vector"
)

const (
	// fullBody is the size from which a request takes no more rows.
	fullBody        = 512 << 10
	mostBatchRows   = 100_000
	mostConcurrency = 64
	opColumn        = "_op"
)

type sink struct {
	*receiver
	token                  string
	updating               bool
	writer                 *jsonl.Writer
	batchRows, concurrency int64

	arrived int64 // the last delivery that has, since the server started
	sending int64 // the one that requests are of
	// requests are kept across failures, so that those which have been taken are not sent again.
	requests []request
}

type request struct {
	id    string
	body  []byte
	taken bool
}

// NewSink checks the options, and connects to nothing.
func NewSink(given spec.Spec) (exec.RemoteSink, error) {
	s := &sink{receiver: newReceiver(), token: given.Token, updating: given.Updating, batchRows: 100, concurrency: 1}
	err := option.Apply(given.Options, map[string]option.Setter{
		"url": s.setURL, "headers": s.setHeaders, "timeout_ms": option.Count(&s.timeout, longestTimeout),
		"batch_rows": option.Count(&s.batchRows, mostBatchRows), "concurrency": option.Count(&s.concurrency, mostConcurrency),
	})
	switch {
	case err != nil:
		return nil, err
	case s.url == nil:
		return nil, option.Missing("url")
	case s.updating && s.concurrency > 1:
		return nil, spec.ErrUpdating("a webhook with concurrency").WithHint("Changes must arrive in order, so leave concurrency at 1.")
	case s.updating:
		given.Columns = slices.Concat([]vector.Column{{Name: opColumn, Type: vector.Text.Type()}}, given.Columns)
	}
	s.writer = jsonl.NewWriter(given.Columns, given.Zone)
	return s, given.CheckNames()
}

func (s *sink) Key() []int { return nil }

func (s *sink) Resume(context.Context) (int64, error) { return s.arrived, nil }

func (s *sink) Send(ctx context.Context, d exec.Delivery) error {
	if s.sending != d.Number {
		s.sending, s.requests = d.Number, s.cut(d)
	}
	if err := s.awaitTurn(ctx); err != nil {
		return err
	}
	var posts errgroup.Group
	var failed atomic.Bool // those that are under way finish, as the receiver may be taking them
	posts.SetLimit(int(s.concurrency))
	for i := range s.requests {
		r := &s.requests[i]
		posts.Go(func() (err error) {
			if !r.taken && !failed.Load() {
				err = s.post(ctx, r.id, r.body)
				r.taken = err == nil
				failed.CompareAndSwap(false, err != nil)
			}
			return err
		})
	}
	if err := posts.Wait(); err != nil {
		return err
	}
	s.arrived, s.sending, s.requests = d.Number, 0, nil
	return nil
}

func (s *sink) cut(d exec.Delivery) (requests []request) {
	rows := d.Rows
	if s.updating {
		rows = withOps(rows)
	}
	for row := 0; row < rows.Len; {
		body := []byte{'['}
		for last := min(rows.Len, row+int(s.batchRows)); row < last && len(body) < fullBody; row++ {
			body = s.writer.AppendRow(body, rows, row)
			body[len(body)-1] = ',' // in place of the line's end
		}
		body[len(body)-1] = ']'
		requests = append(requests, request{id: fmt.Sprintf("%s-%d-%d", s.token, d.Number, len(requests)+1), body: body})
	}
	return requests
}

func withOps(b *vector.Batch) *vector.Batch {
	ops := vector.New(vector.Text)
	for row := range b.Len {
		if b.Weight(row) < 0 {
			ops.AppendString("-")
		} else {
			ops.AppendString("+")
		}
	}
	return &vector.Batch{Columns: append([]*vector.Vector{ops}, b.Columns...), Len: b.Len}
}
