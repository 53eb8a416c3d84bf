package feed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/source"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// healthEvery is how often a feed with no news looks whether its source is still within reach.
const healthEvery = time.Second

var errEnded = errors.New("the source has ended")

// A partitioned feed reads an exec.Source. Each round is a transaction.
type partitioned struct {
	config  source.Config
	cursor  *source.Cursor
	started source.Position
	wake    chan struct{}
	pending []exec.Change
}

func newPartitioned(config source.Config, o *catalog.Object) *partitioned {
	all := &plan.Scan{Columns: vector.Positions(len(o.Columns))}
	return &partitioned{config: config, cursor: source.NewCursor(0, o, all), wake: make(chan struct{}, 1)}
}

func (p *partitioned) Start(ctx context.Context, position []byte) error {
	if position != nil {
		if err := json.Unmarshal(position, &p.cursor.Position); err != nil {
			return err
		}
	}
	p.started = p.cursor.Clone()
	err := p.cursor.Open(p.config, func() {
		select {
		case p.wake <- struct{}{}:
		default:
		}
	})
	if err == nil {
		_, err = p.Goal(ctx)
	}
	return err
}

func (p *partitioned) Next(ctx context.Context) (exec.Change, error) {
	for len(p.pending) == 0 {
		if p.cursor.Ended() {
			return exec.Change{}, errEnded
		}
		news, err := p.cursor.Poll(ctx)
		if err == nil && news == nil {
			err = p.sleep(ctx)
		} else if err == nil {
			err = p.readRound(ctx, news)
		}
		if err != nil {
			return exec.Change{}, err
		}
	}
	next := p.pending[0]
	p.pending[0], p.pending = exec.Change{}, p.pending[1:]
	return next, nil
}

func (p *partitioned) sleep(ctx context.Context) error {
	select {
	case <-p.wake:
	case <-ctx.Done():
	case <-time.After(healthEvery):
		if _, health := p.cursor.Lag(source.Position{}); health.Failing {
			return health.LastError
		}
	}
	return context.Cause(ctx)
}

// readRound keeps the rows that come before an error, which the next round meets again.
func (p *partitioned) readRound(ctx context.Context, news *source.News) error {
	if err := p.cursor.Apply(news); err != nil {
		return err
	}
	var stalled error
	_, err := source.ReadRound(ctx, []*source.Cursor{p.cursor}, p.config.Clock.Now(), p.readAll, func(cause error) error {
		stalled = cause
		return cause
	})
	if err != nil && (stalled == nil || len(p.pending) == 0) {
		return err
	}
	position, err := json.Marshal(p.cursor.Position)
	lag, _ := p.cursor.Lag(p.cursor.Position)
	p.pending = append(p.pending, exec.Change{Position: position, Lag: lag})
	return err
}

func (p *partitioned) readAll(morsels []exec.Morsel) error {
	batches, errs := make([]*vector.Batch, len(morsels)), make([]error, min(p.config.Workers, len(morsels)))
	var taken atomic.Int64
	var workers sync.WaitGroup
	for w := range errs {
		workers.Go(func() {
			defer sqlerr.Recover(&errs[w])
			for errs[w] == nil {
				i := int(taken.Add(1)) - 1
				if i >= len(morsels) {
					return
				}
				if batches[i], errs[w] = morsels[i].Read(w); errs[w] == nil {
					batches[i] = batches[i].Clone()
				}
			}
		})
	}
	workers.Wait()
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for _, b := range batches {
		if b.Len > 0 {
			p.pending = append(p.pending, exec.Change{Rows: b})
		}
	}
	return nil
}

func (p *partitioned) Goal(ctx context.Context) (func([]byte) bool, error) {
	reached, err := p.cursor.Goal(ctx, p.started)
	return func(position []byte) bool {
		var at source.Position
		return json.Unmarshal(position, &at) == nil && reached(at)
	}, err
}

func (p *partitioned) Close() error {
	p.cursor.Close()
	return nil
}

// A source keeps nothing for its readers.
func (*partitioned) Check(context.Context) error           { return nil }
func (*partitioned) Confirm(context.Context, []byte) error { return nil }
func (*partitioned) Drop(context.Context) error            { return nil }
