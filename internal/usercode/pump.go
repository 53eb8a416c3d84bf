package usercode

import (
	"context"
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/internal/mapping"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A sequence waits while a pump has so much that no commit has taken.
const (
	mostRows  = 32 * vector.BatchRows
	mostBytes = 8 << 20
)

var errStopped = sqlerr.New(pgerrcode.AdminShutdown, "the engine is closing")

// A pump holds the rows of one run of a sequence until they are stored. It has no timer: each commit takes all that
// came during the one before.
type pump struct {
	subject
	// ctx ends when no more rows are wanted.
	ctx    context.Context
	cancel context.CancelCauseFunc

	mu      sync.Mutex
	changed sync.Cond
	stored  int64
	// offered are the rows after the stored ones, which a feed has been given. waiting come after those.
	offered, waiting *vector.Batch
	finished         bool
	err              error // why it has finished, unless the sequence ended
	detached         bool  // its feed has closed, and no other has come yet
}

func newPump(ctx context.Context, s subject, kinds []vector.Kind, stored int64) *pump {
	p := &pump{subject: s, stored: stored, offered: vector.NewBatch(kinds), waiting: vector.NewBatch(kinds)}
	p.changed.L = &p.mu
	p.ctx, p.cancel = context.WithCancelCause(ctx)
	context.AfterFunc(p.ctx, func() { p.finish(context.Cause(p.ctx)) })
	return p
}

// update makes a change that others may be waiting for.
func (p *pump) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.changed.Broadcast()
}

// accept has put append one row. It copies the row before the sequence goes on, and so may reuse its memory.
func (p *pump) accept(put func([]*vector.Vector) error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.finished && (p.waiting.Len >= mostRows || p.waiting.Size() >= mostBytes) {
		p.changed.Wait()
	}
	if p.finished {
		return errStopped
	}
	if err := put(p.waiting.Columns); err != nil {
		p.waiting = mapping.Prefix(p.waiting, p.waiting.Len)
		return p.located(p.offered.Len+p.waiting.Len, err)
	}
	if p.waiting.Len++; p.waiting.Len == 1 {
		p.changed.Broadcast()
	}
	return nil
}

// located places the error of a row, which is counted from the first that is not stored.
func (p *pump) located(row int, err error) error {
	return sqlerr.From(err).WithWhere("row %d of %s", p.stored+int64(row)+1, p.subject)
}

// finish takes no more rows. Only the first cause counts.
func (p *pump) finish(err error) {
	p.update(func() {
		if !p.finished {
			p.finished, p.err = true, err
		}
	})
	p.cancel(errStopped)
}

// take waits for rows, and returns the position after them. Until confirm, it gives the same ones.
// After the last it returns the end, or the error.
func (p *pump) take() (rows *vector.Batch, after position, err error) {
	p.update(func() {
		for p.detached = false; p.isEmpty() && !p.finished; {
			p.changed.Wait()
		}
		if p.offered.Len == 0 {
			p.offered, p.waiting = p.waiting, p.offered
		}
		if rows, after.Rows = p.offered, p.stored+int64(p.offered.Len); rows.Len == 0 {
			after.Ended, err = true, p.err
		}
	})
	return rows, after, err
}

func (p *pump) isEmpty() bool { return p.offered.Len+p.waiting.Len == 0 }

// confirm says that the rows which were taken are stored.
func (p *pump) confirm() {
	p.update(func() {
		p.stored += int64(p.offered.Len)
		p.offered.Reset()
	})
}

// failAt keeps only the rows before one of those that were taken.
func (p *pump) failAt(row int, err error) {
	p.update(func() {
		p.finished, p.err, p.offered = true, p.located(row, err), mapping.Prefix(p.offered, row)
		p.waiting.Reset()
	})
	p.cancel(errStopped)
}

func (p *pump) detach() { p.update(func() { p.detached = true }) }

// stop returns when its feed has met the end or an error. Unless that is the feed's own, all rows before it are stored.
func (p *pump) stop() {
	p.finish(errStopped)
	p.update(func() {
		for !p.detached {
			p.changed.Wait()
		}
	})
}

// accepted returns the position after its last row.
func (p *pump) accepted() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stored + int64(p.offered.Len+p.waiting.Len)
}

func (p *pump) hasFailed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err != nil
}

// isSpent reports whether it has failed, and has no rows left.
func (p *pump) isSpent() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err != nil && p.isEmpty()
}
