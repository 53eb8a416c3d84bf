package usercode

import (
	"context"
	"encoding/json"
	"iter"
	"maps"
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/internal/mapping"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Source is a sequence that fills streams or tables of one engine.
type Source struct {
	subject
	replayable bool
	kinds      []vector.Kind
	newEncoder func(spec.Spec) (*mapping.Encoder, error)
	// run ranges over the sequence, until that ends or the pump takes no more.
	run func(ctx context.Context, stored int64, p *pump) error

	mu sync.Mutex
	// pumps has the latest for each relation, by its token. They outlive feeds, so a retry loses no row.
	pumps   map[string]*pump
	stopped bool
}

// NewSource returns one. Unless it is replayable, open is called only once.
func NewSource[T any](name string, replayable bool, open func(ctx context.Context, stored int64) iter.Seq2[T, error]) (*Source, error) {
	layout, err := mapping.LayoutOf[T]()
	if err != nil {
		return nil, err
	}
	s := &Source{subject: subjectOf("source", name), replayable: replayable, kinds: layout.Kinds(), pumps: map[string]*pump{}}
	s.newEncoder = func(s spec.Spec) (*mapping.Encoder, error) { return layout.NewEncoder(s.Columns, s.Zone) }
	s.run = func(ctx context.Context, stored int64, p *pump) (err error) {
		defer s.recover(&err)
		row := make([]T, 1)
		put := func(columns []*vector.Vector) error { return layout.Put(columns, row) }
		for value, failure := range open(ctx, stored) {
			if row[0] = value; failure != nil {
				return s.failed(failure)
			}
			if err := p.accept(put); err != nil {
				return err
			}
		}
		return context.Cause(ctx) // a sequence that returns because it was told to has not ended
	}
	return s, nil
}

// NewFeed is the source's connector.
func (s *Source) NewFeed(relation spec.Spec) (exec.Feed, error) {
	encoder, err := s.newEncoder(relation)
	return &feed{source: s, relation: relation, encoder: encoder}, err
}

// Stop takes no more rows, and returns when those that have been taken are stored, or cannot be.
func (s *Source) Stop() {
	s.mu.Lock()
	pumps := maps.Clone(s.pumps)
	s.stopped = true
	s.mu.Unlock()
	for _, p := range pumps {
		p.stop()
	}
}

// pumpFor returns the pump of a relation that is at a position, and starts one if need be. That runs until ctx ends.
func (s *Source) pumpFor(ctx context.Context, token string, at position) (*pump, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch p := s.pumps[token]; {
	case p != nil && (!s.replayable || !p.isSpent()):
		return p, nil
	case s.stopped:
		return nil, errStopped
	case at.Ended:
		p = newPump(ctx, s.subject, s.kinds, at.Rows)
		p.finish(nil)
		return p, nil
	case len(s.pumps) > 0 && !s.replayable:
		return nil, sqlerr.New(pgerrcode.ObjectInUse, "%s has been read already", s.subject).
			WithHint("A sequence is ranged over once, into one stream or table. Any number of queries can read that.")
	}
	p := newPump(ctx, s.subject, s.kinds, at.Rows)
	s.pumps[token] = p
	go func() { p.finish(s.run(p.ctx, at.Rows, p)) }()
	return p, nil
}

// A position is stored with the rows before it.
type position struct {
	Rows  int64
	Ended bool `json:",omitempty"`
}

func parsePosition(stored []byte) (at position, err error) {
	if stored != nil {
		err = json.Unmarshal(stored, &at)
	}
	return at, err
}

type feed struct {
	source   *Source
	relation spec.Spec
	encoder  *mapping.Encoder
	pump     *pump
}

func (*feed) Check(context.Context) error { return nil }
func (*feed) Drop(context.Context) error  { return nil }

func (f *feed) Start(ctx context.Context, stored []byte) error {
	at, err := parsePosition(stored)
	if err == nil {
		f.pump, err = f.source.pumpFor(ctx, f.relation.Token, at)
	}
	return err
}

func (f *feed) Next(context.Context) (change exec.Change, err error) {
	fields, at, err := f.pump.take()
	if err != nil {
		return change, err
	}
	if !at.Ended {
		if change.Rows, err = f.encode(fields); err != nil {
			f.pump.failAt(mapping.FirstFailure(fields, func(b *vector.Batch) error {
				_, err := f.encode(b)
				return err
			}))
			return exec.Change{}, nil // the next call has the rows before that one
		}
	}
	change.Ended = at.Ended
	change.Position, err = json.Marshal(at)
	return change, err
}

func (f *feed) encode(fields *vector.Batch) (*vector.Batch, error) {
	rows, err := f.encoder.Encode(fields)
	if err != nil {
		return nil, err
	}
	return rows, f.relation.Check(rows)
}

func (f *feed) Confirm(context.Context, []byte) error {
	f.pump.confirm()
	return nil
}

type untilEndKey struct{}

// UntilEnd returns a context in which a flush waits for the end of each source, and not only for the rows that it has given.
func UntilEnd(ctx context.Context) context.Context {
	return context.WithValue(ctx, untilEndKey{}, true)
}

func (f *feed) Goal(ctx context.Context) (func([]byte) bool, error) {
	goal, untilEnd := f.pump.accepted(), ctx.Value(untilEndKey{}) != nil
	return func(stored []byte) bool {
		at, err := parsePosition(stored)
		return err == nil && (at.Ended || !untilEnd && at.Rows >= goal && !f.source.isFailing(f.relation.Token))
	}, nil
}

func (s *Source) isFailing(token string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pumps[token] != nil && s.pumps[token].hasFailed()
}

func (f *feed) Close() error {
	if f.pump != nil {
		f.pump.detach()
	}
	return nil
}
