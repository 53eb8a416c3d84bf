package paging

import (
	"math"
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
)

// residents are the places for which an operator has had rows.
type residents struct {
	places *keytable.Table
	marks  []mark
	// partial says that it has added to a part of some key without loading that.
	partial bool
	ids     []int32
}

type mark struct {
	loaded Parts
	uses   uint8
}

func newResidents() *residents { return &residents{places: keytable.New([]vector.Kind{vector.Int8})} }

func (r *residents) number(places []int64) []int32 {
	r.ids = r.places.Insert([]*vector.Vector{{Kind: vector.Int8, Words: places}}, len(places), r.ids)
	r.marks = append(r.marks, make([]mark, r.places.Len()-len(r.marks))...)
	return r.ids
}

// use counts a use of each place, and returns for each of the parts those at which it has yet to be loaded.
func (r *residents) use(places []int64, parts Parts, missing [][]int64) {
	for i, id := range r.number(places) {
		m := &r.marks[id]
		for part := 0; parts&^m.loaded>>part != 0; part++ {
			if parts&^m.loaded&(1<<part) != 0 {
				missing[part] = append(missing[part], places[i])
			}
		}
		m.loaded, m.uses = m.loaded|parts, min(m.uses, math.MaxUint8-1)+1
	}
}

// admit loads the state that an input's rows need at some places, which ascend. It stops once that is a Portion,
// and returns the last place that is ready.
func (p *Pager) admit(input int, places []int64) (high int64, err error) {
	const placesAtOnce = 512
	p.resident.partial = p.resident.partial || p.Reads[input]&(1<<input) == 0
	loaded, missing := 0, make([][]int64, len(p.shelves))
	for some := range slices.Chunk(places, placesAtOnce) {
		p.resident.use(some, p.Reads[input], missing)
		for part, shelf := range p.shelves {
			err := shelf.Runs().Find(missing[part], func(b *vector.Batch) error {
				loaded += b.Size()
				return p.load(part, b, loaded)
			})
			if missing[part] = missing[part][:0]; err != nil {
				return 0, err
			}
		}
		if high = some[len(some)-1]; loaded > p.space.Portion() {
			break
		}
	}
	if loaded > 0 {
		err = p.op.Resume(p.settled.Watermark)
	}
	return high, err
}

// load gives the operator saved rows, the last of so many bytes that it must hold at once.
func (p *Pager) load(part int, b *vector.Batch, together int) error {
	if err := p.op.Load(part, b); err != nil || !p.gauge.Due(b) {
		return err
	}
	return p.gauge.Measure(p, int64(together) < p.space.Pool.Limit()/2)
}

// evict shelves what has changed, and starts a new operator. With keepBusy, that has the keys that were used most.
func (p *Pager) evict(keepBusy bool) (err error) {
	if err := p.shelveChanges(); err != nil {
		return err
	}
	p.noteDue()
	kept := selection{residents: newResidents()}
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
	s.residents = newResidents()
	var places []int64
	var marks []mark
	for id, m := range p.resident.marks {
		if m.uses >= least { // halving lets a key that is no longer used leave in time
			places, marks = append(places, p.resident.places.Keys.Columns[0].Words[id]), append(marks, mark{m.loaded, m.uses / 2})
		}
	}
	room := p.gauge.Bytes()/2 - 32*int64(len(places))
	if len(places) == 0 || room < 0 {
		return s, room >= 0
	}
	s.number(places)
	s.marks = marks
	placer := spill.Placer{Key: vector.Positions(p.Keys)}
	var rows []int32
	err := p.op.Save(true, func(part int, b *vector.Batch) error {
		s.ids, rows = s.places.Find([]*vector.Vector{{Kind: vector.Int8, Words: storage.Places(placer.Place(b))}}, b.Len, s.ids), rows[:0]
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
