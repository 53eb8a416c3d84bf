package paging

import (
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
)

// LoadedWhole is the most state that a worker reads at a restart. More is loaded as its keys are used, so that starting is quick.
const LoadedWhole = 96 << 20

// Shelve implements exec.Shelving.
func (p *Pager) Shelve() (parts []spill.Runs, err error) {
	if p.resident != nil && p.resident.partial { // loading such a part later would repeat the rows that are shelved now
		err = p.evict(true)
	} else {
		err = p.shelveChanges()
	}
	for _, shelf := range p.shelves {
		parts = append(parts, shelf.Runs())
	}
	return parts, err
}

func (p *Pager) shelveChanges() error {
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
	if p.resident == nil {
		p.mostLive = p.op.StateRows()
	} else {
		p.noteDue()
	}
	for part, shelf := range p.shelves {
		if err := shelf.Add(changes[part]); err != nil {
			return err
		}
	}
	rows, _ := p.shelvedSize()
	p.tidy(p.resident == nil && rows > 2*int64(p.op.StateRows()), p.settled.Watermark)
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
	p.shelves[part] = p.space.NewShelf(vector.Positions(p.Keys), runs.Within(p.low, p.high))
}

// Resume implements exec.Shelving.
func (p *Pager) Resume(watermark int64) error {
	p.settled.Watermark = watermark
	if rows, bytes := p.shelvedSize(); bytes > min(LoadedWhole, p.space.Pool.Limit()/16) {
		p.resident, p.mostLive = newResidents(), int(rows)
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
