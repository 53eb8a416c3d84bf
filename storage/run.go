package storage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"runtime"
	"slices"
	"sort"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/streamsql/streamsql/vector"
)

// LastPlace is the greatest place. The least is zero.
const LastPlace = math.MaxInt64

// A Run is immutable rows in order. Their last column is a place: a number that never decreases, by which they are found.
//
// A small run is one segment. Any other is a table: a file that Pebble takes in whole and never rewrites, with the keys
//
//	'r' run | the last place in a page | the page's number    the page's rows
//	'r' run | 0xff                                            a Bloom filter of the places, if it has one
type Run struct {
	RunSummary
	small *Segment
	table *table
}

// A RunSummary is what is known of a run without reading it.
type RunSummary struct {
	// Low and High bound the places. Rows outside them are not part of the run.
	Low, High   int64
	Rows, Bytes int64
}

// Places returns the last column of a run's rows.
func Places(b *vector.Batch) []int64 { return b.Columns[len(b.Columns)-1].Words }

// Within returns the part of a run that has places from low to high, and whether there can be any.
func (r Run) Within(low, high int64) (Run, bool) {
	low, high = max(low, r.Low), min(high, r.High)
	share := (float64(high-low) + 1) / (float64(r.High-r.Low) + 1)
	r.RunSummary = RunSummary{low, high, int64(share * float64(r.Rows)), int64(share * float64(r.Bytes))}
	return r, low <= high
}

// between returns the rows of a page that have places from low to high.
func between(page *vector.Batch, low, high int64) []int32 {
	places := Places(page)
	first, _ := slices.BinarySearch(places, low)
	end := sort.Search(len(places), func(i int) bool { return places[i] > high })
	return vector.Identity(page.Len)[first:max(first, end)]
}

func pageKey(run uint64, place int64) []byte {
	return binary.BigEndian.AppendUint64(key(runPrefix, run), uint64(place))
}

func filterKey(run uint64) []byte { return append(key(runPrefix, run), 0xff) }

// A pager is an open position among a table's pages.
type pager struct {
	*pebble.Iterator
	id     uint64
	end    []byte
	buffer *[]byte
}

var pageBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (t *table) withPager(use func(*pager) error) error {
	defer runtime.KeepAlive(t)
	end := filterKey(t.id)
	it, err := t.store.data.NewIter(&pebble.IterOptions{LowerBound: key(runPrefix, t.id), UpperBound: end})
	if err != nil {
		return err
	}
	buffer := pageBuffers.Get().(*[]byte)
	defer pageBuffers.Put(buffer)
	err = use(&pager{Iterator: it, id: t.id, end: end, buffer: buffer})
	if failure := it.Close(); failure != nil {
		return errBlock(t.id, failure)
	}
	return err
}

// seek moves to the first page that can have a place. Without a limit, Pebble would first try stepping there, and read four pages in vain.
func (p *pager) seek(place int64) bool {
	return p.SeekGEWithLimit(pageKey(p.id, place), p.end) == pebble.IterValid
}

// page lasts until the next call.
func (p *pager) page() (*vector.Batch, error) {
	value, err := p.ValueAndErr()
	if err != nil {
		return nil, errBlock(p.id, err)
	}
	*p.buffer = append((*p.buffer)[:0], value...) // for its alignment
	b, _, err := vector.DecodeBatch(*p.buffer)
	return b, err
}

// Find lends visit the rows that have any of some places, which ascend, in the run's order.
func (r Run) Find(places []int64, visit func(page *vector.Batch, rows []int32) error) error {
	first, _ := slices.BinarySearch(places, r.Low)
	places = places[first:max(first, sort.Search(len(places), func(i int) bool { return places[i] > r.High }))]
	if len(places) == 0 {
		return nil
	}
	if r.small != nil {
		page, err := r.small.Read()
		if err != nil {
			return err
		}
		return visit(page, matching(page, places, nil))
	}
	places, err := r.table.likely(places, r.Rows)
	if len(places) == 0 || err != nil {
		return err
	}
	return r.table.withPager(func(p *pager) error {
		return p.find(places, func(page *vector.Batch, rows []int32) error {
			r.table.noteSearch(len(rows) > 0)
			return visit(page, rows)
		})
	})
}

func (p *pager) find(places []int64, visit func(*vector.Batch, []int32) error) error {
	var rows []int32
	for more := p.seek(places[0]); more; {
		page, err := p.page()
		if err != nil {
			return err
		}
		rows = matching(page, places, rows[:0])
		if err := visit(page, rows); err != nil {
			return err
		}
		done, goesOn := slices.BinarySearch(places, Places(page)[page.Len-1])
		switch places = places[done:]; {
		case goesOn:
			more = p.Next()
		case len(places) > 0:
			more = p.seek(places[0])
		default:
			return nil
		}
	}
	return nil
}

func matching(page *vector.Batch, places []int64, rows []int32) []int32 {
	for _, place := range places {
		if place > Places(page)[page.Len-1] {
			break
		}
		rows = append(rows, between(page, place, place)...)
	}
	return rows
}

// A RunReader goes through a run in order. It holds nothing open.
type RunReader struct {
	run  Run
	next []byte // the least key that is unread
	done bool
}

// NewReader returns a reader at the start of the run.
func (r Run) NewReader() *RunReader {
	reader := &RunReader{run: r}
	if r.table != nil {
		reader.next = pageKey(r.table.id, r.Low)
	}
	return reader
}

var errEnough = errors.New("enough has been read")

// Read lends take the next rows, a page at a time, until it has had some bytes of pages. It reports whether there may be more.
func (r *RunReader) Read(wanted int, take func(page *vector.Batch, rows []int32)) (more bool, err error) {
	pass := func(page *vector.Batch, err error) error {
		if err != nil {
			return err
		}
		take(page, between(page, r.run.Low, r.run.High))
		r.done = r.run.small != nil || Places(page)[page.Len-1] > r.run.High
		if wanted -= page.Size(); wanted <= 0 || r.done {
			return errEnough
		}
		return nil
	}
	switch {
	case r.done:
	case r.run.small != nil:
		err = pass(r.run.small.Read())
	default:
		err = r.run.table.withPager(func(p *pager) error {
			for valid := p.SeekGE(r.next); valid; valid = p.Next() {
				if err := pass(p.page()); err != nil {
					r.next = append(bytes.Clone(p.Key()), 0)
					return err
				}
			}
			r.done = true
			return nil
		})
	}
	if errors.Is(err, errEnough) {
		err = nil
	}
	return !r.done, err
}
