package paging

import (
	"context"
	"math"
	"sync"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
)

// LoadedWhole is the most state that a worker reads at a restart. More is loaded as its keys are used, so that starting is quick.
const LoadedWhole = 96 << 20

func (p *Pager) newShelf(runs spill.Runs) *spill.Shelf {
	rule := spill.Cancel
	if p.Replaces {
		rule = spill.Replace
	}
	return p.space.NewShelf(vector.Positions(p.Keys), rule, runs)
}

// Shelve implements exec.Shelving.
func (p *Pager) Shelve() (_ exec.Shelved, err error) {
	if p.resident != nil && p.resident.partial { // loading such a part later would repeat the rows that are shelved now
		err = p.evict(true)
	} else {
		err = p.takeChanges()
	}
	return p.shelved, err
}

// awaitShelving returns when the shelves have all the changes that have been taken.
func (p *Pager) awaitShelving() (err error) {
	if p.shelved != nil {
		_, err = p.shelved()
	}
	return err
}

// takeChanges copies them from the operator. Until they are shelved it must keep their keys.
func (p *Pager) takeChanges() error {
	if err := p.awaitShelving(); err != nil {
		return err
	}
	changes := make([]*spill.Sorter, len(p.shelves))
	for part := range changes {
		changes[part] = p.shelves[part].NewChanges()
	}
	err := p.op.Save(!p.tracking, func(part int, b *vector.Batch) error {
		p.mostLive += b.Len
		return changes[part].Add(b)
	})
	if err != nil {
		return err
	}
	mostRows, watermark := int64(math.MaxInt64), p.settled.Watermark // that are not wasteful
	if p.resident == nil {
		p.mostLive = p.op.StateRows()
		mostRows = 2 * int64(p.mostLive)
	} else {
		p.noteDue()
	}
	p.shelved = sync.OnceValues(func() (parts []spill.Runs, err error) {
		for part, shelf := range p.shelves {
			runs, err := shelf.Settle(context.Background(), changes[part])
			if err != nil {
				return nil, err
			}
			shelf.Add(runs)
			parts = append(parts, shelf.Runs())
		}
		rows, _ := p.shelvedSize()
		p.tidy(rows > mostRows, watermark)
		return parts, nil
	})
	return nil
}

func (p *Pager) tidy(wasteful bool, watermark int64) {
	for part, shelf := range p.shelves {
		shelf.Tidy(wasteful, func(changes *vector.Batch, write func(*vector.Batch) error) error {
			op, err := p.Build(Scratch)
			if err == nil {
				err = op.Load(part, changes)
			}
			if err == nil {
				err = op.Resume(watermark)
			}
			if err != nil {
				return err
			}
			return op.Save(true, func(_ int, b *vector.Batch) error { return write(b) })
		})
	}
}

func (p *Pager) shelvedSize() (rows, bytes int64) {
	for _, shelf := range p.shelves {
		ownRows, ownBytes := shelf.Runs().Size()
		rows, bytes = rows+ownRows, bytes+ownBytes
	}
	return rows, bytes
}

// Unshelve implements exec.Shelving.
func (p *Pager) Unshelve(part int, runs spill.Runs) {
	p.shelves[part] = p.newShelf(runs.Within(p.low, p.high))
}

// Resume implements exec.Shelving.
func (p *Pager) Resume(watermark int64) error {
	p.settled.Watermark = watermark
	if rows, bytes := p.shelvedSize(); bytes > min(LoadedWhole, p.space.Pool.Limit()/16) {
		p.resident, p.mostLive = p.newResidents(), int(rows)
		if _, timed := p.op.(timedOperator); timed {
			if err := p.survey(Scratch, func(timedOperator) error { return nil }); err != nil {
				return err
			}
		}
		return p.op.Resume(watermark)
	}
	for part, shelf := range p.shelves {
		load := func(b *vector.Batch) error { return p.load(part, spill.Unplaced(b), 0) }
		if err := shelf.Runs().Read().Through(storage.LastPlace, load); err != nil {
			return err
		}
	}
	return p.op.Resume(watermark)
}
