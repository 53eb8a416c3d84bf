package relation

import (
	"context"
	"slices"

	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
)

// mostScans of a stretch of log cost about as much as shelving it.
const mostScans = 16

// A search is where the changes at some places are: on the shelf, then in memory, and then only in the log.
type search struct {
	places  []int64
	runs    spill.Runs
	recent  *vector.Batch
	unfiled []storage.Piece
	epoch   storage.Epoch // the last among them
}

// find lends take changes that add up to at least the rows that agree in the key with a row of b, as of an epoch.
// Unless it is to be exact, that may be a later one.
func (f *filing) find(b *vector.Batch, epoch storage.Epoch, exact bool, take func(*vector.Batch) error) error {
	placer := spill.Placer{Key: f.Columns}
	s := search{places: slices.Compact(slices.Sorted(slices.Values(storage.Places(placer.Place(b)))))}
	f.relation.searched.Add(int64(len(s.places)))
	ready, err := f.locate(&s, epoch)
	for err == nil && !ready {
		if _, err = f.shelve(context.Background(), epoch, 0); err == nil {
			ready, err = f.locate(&s, epoch)
		}
	}
	if err == nil {
		err = s.runs.Find(s.places, take)
	}
	if err == nil && s.recent.Len > 0 {
		err = take(s.recent)
	}
	if err == nil {
		err = f.scan(s.unfiled, s.places, 1, take)
	}
	if err != nil || !exact || s.epoch <= epoch {
		return err
	}
	later, err := f.relation.History(epoch, s.epoch)
	if err != nil {
		return err
	}
	return f.scan(later, s.places, -1, take)
}

// locate fills in a search as of an epoch or a later one, unless the log should be shelved first.
func (f *filing) locate(s *search, epoch storage.Epoch) (ready bool, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var afresh bool
	if s.unfiled, s.epoch, afresh, err = f.relation.after(f.epoch, epoch); err != nil || afresh {
		return false, err
	}
	if f.recent.bytes+bytesIn(s.unfiled) <= int64(f.relation.space.Portion()) {
		err, s.unfiled = f.remember(s.unfiled, s.epoch), nil
	} else if f.scans++; f.scans > mostScans {
		return false, nil
	}
	s.runs, s.recent = f.shelf.Runs(), f.recent.at(s.places)
	return true, err
}

// remember adds to the recent changes those that lead to an epoch. mu must be held.
func (f *filing) remember(pieces []storage.Piece, epoch storage.Epoch) error {
	placer := spill.Placer{Key: f.Columns}
	err := f.relation.readAll(context.Background(), pieces, 1, func(b *vector.Batch) error {
		f.recent.add(b, storage.Places(placer.Place(b)))
		return nil
	})
	if f.epoch, f.recent.bytes = epoch, f.recent.bytes+bytesIn(pieces); err != nil {
		f.epoch, f.recent = f.shelved, recentChanges{}
	}
	return err
}

// scan lends take the rows of some pieces that have any of some places, with their weights times sign.
// Of a piece that has none it reads only the key.
func (f *filing) scan(pieces []storage.Piece, places []int64, sign int64, take func(*vector.Batch) error) error {
	placer := spill.Placer{Key: vector.Positions(len(f.Columns))}
	var rows []int32
	var found vector.Batch
	for i, piece := range pieces {
		keys, err := f.relation.ReadPiece(piece, f.Columns)
		if err != nil {
			return err
		}
		rows = rows[:0]
		for row, place := range storage.Places(placer.Place(keys)) {
			if _, wanted := slices.BinarySearch(places, place); wanted {
				rows = append(rows, int32(row))
			}
		}
		if len(rows) == 0 {
			continue
		}
		err = f.relation.readAll(context.Background(), pieces[i:i+1], sign, func(b *vector.Batch) error {
			found.Gather(b, rows)
			return take(&found)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
