package session

import (
	"context"
	"slices"
	"sort"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A scroll is the whole result of a SCROLL cursor, on disk if it is large. Its rows count from 1.
type scroll struct {
	segments []*storage.Segment
	ends     []int64 // the last row of each
	rows     int64
}

// A gatherer is the client that stores a result.
type gatherer struct {
	Client
	columns []vector.Column
	writer  *storage.Writer
}

func (g *gatherer) Columns(columns []vector.Column, continuous bool) error {
	if g.columns = columns; continuous {
		return sqlerr.Unsupported("a SCROLL cursor over a result that does not end")
	}
	return nil
}

func (g *gatherer) Rows(b *vector.Batch) error { return g.writer.Write(b) }

func (x *execution) gather(source ast.Statement) (*scroll, []vector.Column, error) {
	g := &gatherer{Client: x.client, writer: x.runtime.Store.NewWriter(0, window.Start)}
	x.client = g
	_, err := x.execute(source)
	s := &scroll{segments: g.writer.Take()}
	for _, segment := range s.segments {
		s.rows += segment.Rows
		s.ends = append(s.ends, s.rows)
	}
	return s, g.columns, err
}

// moveAround takes position 0 to be before the first row, and rows + 1 after the last.
func (p *Portal) moveAround(ctx context.Context, fetch ast.Fetch, client Client) (rows int, err error) {
	s := p.scroll
	count := max(-s.rows-1, min(fetch.Count, s.rows+1))
	target := p.position + count
	switch {
	case fetch.Direction == ast.Backward:
		target = p.position - count
	case fetch.Direction == ast.Absolute && count < 0:
		target = s.rows + 1 + count
	case fetch.Direction == ast.Absolute:
		target = count
	}
	low, high, backward := target, target, target < p.position
	if passes := fetch.Direction == ast.Forward || fetch.Direction == ast.Backward; passes && backward {
		high = p.position - 1
	} else if passes && target > p.position {
		low = p.position + 1
	}
	low, high = max(low, 1), min(high, s.rows)
	p.position, p.onRow = max(0, min(target, s.rows+1)), 1 <= target && target <= s.rows
	if err = client.Columns(p.Columns, false); err == nil && !fetch.Move {
		err = s.send(ctx, low, high, backward, client)
	}
	return int(max(0, high-low+1)), err
}

// send sends the rows from low through high.
func (s *scroll) send(ctx context.Context, low, high int64, backward bool, client Client) error {
	var part vector.Batch
	for low <= high {
		next := low
		if backward {
			next = high
		}
		i := sort.Search(len(s.ends), func(i int) bool { return s.ends[i] >= next })
		b, err := s.segments[i].Read()
		if err != nil {
			return err
		}
		before := s.ends[i] - int64(b.Len)
		picked := slices.Clone(vector.Identity(b.Len)[max(low-before, 1)-1 : min(high, s.ends[i])-before])
		if backward {
			slices.Reverse(picked)
			high = before
		} else {
			low = s.ends[i] + 1
		}
		part.Gather(b, picked)
		if err := client.Rows(&part); err != nil {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}
