package paging

import (
	"math"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
)

// evict shelves what has changed, and starts a new operator. With keepBusy, that has the keys that were used most.
func (p *Pager) evict(keepBusy bool) (err error) {
	if err := p.takeChanges(); err != nil {
		return err
	}
	if err := p.awaitShelving(); err != nil {
		return err
	}
	p.noteDue()
	kept := selection{residents: p.newResidents()}
	for least := 2; keepBusy && p.resident != nil && least <= math.MaxUint8; least *= 4 {
		if busy, fits := p.busy(uint8(least)); fits {
			kept = busy
			break
		}
	}
	if p.op, err = p.Build(Tracking); err != nil {
		return err
	}
	p.resident, p.tracking = kept.residents, true
	for i, saved := range kept.rows {
		if err := p.op.Load(saved.part, saved.rows); err != nil {
			return err
		}
		kept.rows[i].rows = nil
	}
	if err := p.op.Resume(p.settled.Watermark); err != nil {
		return err
	}
	p.gauge.Close() // so that it is no longer pressed
	return p.gauge.Measure(p, true)
}

// A selection is the state of some keys.
type selection struct {
	*residents
	rows []savedRows
}

type savedRows struct {
	part int
	rows *vector.Batch
}

// busy copies the state of the keys that have been used so often, and reports whether that is a small share of it all.
func (p *Pager) busy(least uint8) (s selection, fits bool) {
	s.residents = p.newResidents()
	var chosen []int32
	var marks []mark
	for id, m := range p.resident.marks {
		if m.uses >= least { // halving lets a key that is no longer used leave in time
			chosen, marks = append(chosen, int32(id)), append(marks, mark{m.loaded, m.uses / 2})
		}
	}
	room := p.gauge.Bytes()/2 - 32*int64(len(chosen))
	if len(chosen) == 0 || room < 0 {
		return s, room >= 0
	}
	var identities vector.Batch
	identities.Gather(p.resident.table.Keys, chosen)
	s.number(&identities)
	s.marks = marks
	placer := spill.Placer{Key: vector.Positions(p.Keys)}
	var rows []int32
	err := p.op.Save(true, func(part int, b *vector.Batch) error {
		s.ids, rows = s.table.Find(s.identity(placer.Place(b)).Columns, b.Len, s.ids), rows[:0]
		for row, id := range s.ids {
			if id != keytable.Absent && s.marks[id].loaded&(1<<part) != 0 {
				rows = append(rows, int32(row))
			}
		}
		if len(rows) > 0 {
			copied := vector.NewBatch(b.Kinds())
			copied.Append(b, rows)
			s.rows, room = append(s.rows, savedRows{part, copied}), room-int64(copied.Size())
		}
		if room < 0 {
			return exec.ErrSatisfied
		}
		return nil
	})
	return s, err == nil
}
