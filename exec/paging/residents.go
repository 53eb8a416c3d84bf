package paging

import (
	"math"
	"slices"
	"sort"

	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
)

// residents are the keys for which an operator has had rows.
//
// They are told apart by their places, so that all the keys of a place come and go together. But where a save replaces
// a key's earlier ones, a search ends at the latest, and must know that it has found the key itself.
type residents struct {
	keys  int             // how many leading columns tell them apart, or none if the place does
	table *keytable.Table // nil while there are none
	marks []mark
	// partial says that it has added to a part of some key without loading that.
	partial bool
	ids     []int32
}

type mark struct {
	loaded Parts
	uses   uint8
}

func (p *Pager) newResidents() *residents {
	if p.Replaces {
		return &residents{keys: p.Keys}
	}
	return new(residents)
}

func (r *residents) identity(placed *vector.Batch) *vector.Batch {
	if r.keys == 0 {
		return &vector.Batch{Columns: placed.Columns[len(placed.Columns)-1:], Len: placed.Len}
	}
	return &vector.Batch{Columns: placed.Columns[:r.keys], Len: placed.Len}
}

func (r *residents) number(identities *vector.Batch) []int32 {
	if r.table == nil {
		r.table = keytable.New(identities.Kinds())
	}
	r.ids = r.table.Insert(identities.Columns, identities.Len, r.ids)
	r.marks = append(r.marks, make([]mark, r.table.Len()-len(r.marks))...)
	return r.ids
}

// use counts a use of each row's key, and adds its place to those missing from each of the parts that it has yet to load.
func (r *residents) use(placed *vector.Batch, parts Parts, missing [][]int64) {
	for row, id := range r.number(r.identity(placed)) {
		m := &r.marks[id]
		for part := 0; parts&^m.loaded>>part != 0; part++ {
			if parts&^m.loaded&(1<<part) != 0 {
				missing[part] = append(missing[part], storage.Places(placed)[row])
			}
		}
		m.loaded, m.uses = m.loaded|parts, min(m.uses, math.MaxUint8-1)+1
	}
}

// admit loads the state that some of an input's rows need, whose places ascend. It stops once that is a Portion,
// and returns the last place that is ready.
func (p *Pager) admit(input int, placed *vector.Batch) (high int64, err error) {
	p.resident.partial = p.resident.partial || p.Reads[input]&(1<<input) == 0
	loaded, missing, places := 0, make([][]int64, len(p.shelves)), storage.Places(placed)
	var some vector.Batch
	var stride vector.Stride
	for first, end := 0, 0; end < len(places) && loaded <= p.space.Portion(); first = end {
		high = places[min(first+stride.Len(), len(places))-1]
		end = sort.Search(len(places), func(row int) bool { return places[row] > high })
		some.Gather(placed, vector.Identity(end)[first:])
		p.resident.use(&some, p.Reads[input], missing)
		before := loaded
		for part := range missing {
			err := p.fetch(part, missing[part], func(b *vector.Batch) error {
				loaded += b.Size()
				return p.load(part, b, loaded)
			})
			if missing[part] = missing[part][:0]; err != nil {
				return 0, err
			}
		}
		stride.Took(some.Len, loaded-before)
	}
	if loaded > 0 {
		err = p.op.Resume(p.settled.Watermark)
	}
	return high, err
}

// fetch lends take the saved rows that use has found to be missing.
func (p *Pager) fetch(part int, missing []int64, take func(*vector.Batch) error) error {
	switch {
	case len(missing) == 0:
		return nil
	case p.Replaces:
		return p.resident.fetchLatest(p.shelves[part].Runs(), missing, take)
	}
	return p.shelves[part].Runs().Find(missing, take)
}

// fetchLatest searches from the newest level, and for each key only until one has it.
func (r *residents) fetchLatest(runs spill.Runs, missing []int64, take func(*vector.Batch) error) error {
	// Those that lack their state have just been numbered, so they are the last.
	first, found := int32(r.table.Len()-len(missing)), make([]bool, len(missing))
	var places []int64
	var rows []int32
	var wanted vector.Batch
	for _, level := range slices.Backward(runs.Levels()) {
		places = places[:0]
		for i, place := range missing {
			if !found[i] {
				places = append(places, place)
			}
		}
		superseded := slices.Clone(found) // one level may have several saves of a key, and Load takes the last
		err := level.Find(slices.Compact(places), func(b *vector.Batch) error {
			r.ids, rows = r.table.Find(b.Columns[:r.keys], b.Len, r.ids), rows[:0]
			for row, id := range r.ids {
				if id >= first && !superseded[id-first] {
					rows, found[id-first] = append(rows, int32(row)), true
				}
			}
			wanted.Gather(b, rows)
			return take(&wanted)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// load gives the operator saved rows, the last of so many bytes that it must hold at once.
func (p *Pager) load(part int, b *vector.Batch, together int) error {
	if err := p.op.Load(part, b); err != nil || !p.gauge.Due(b) {
		return err
	}
	return p.gauge.Measure(p, int64(together) < p.space.Pool.Limit()/2)
}
