package relation

import (
	"slices"
	"strings"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// CheckIndex returns an error if the key of a new unique index repeats in the rows that layers add up to.
// The first layer should be the largest.
func CheckIndex(table, index *catalog.Object, layers []Layer, zone *datetime.Zone) error {
	for i, layer := range layers {
		if layer.isTooLarge() {
			if err := layer.checkEachRow(table, index, layers, zone); err != nil {
				return errRepeated(index, sqlerr.From(err))
			}
			continue
		}
		// A repeated key is either repeated in the first layer, or present in another.
		suspects, err := layer.keysAbove(index.Index.Columns, vector.BoolWord(i == 0))
		if err != nil {
			return err
		}
		if err := checkKey(table, index, suspects, layers, zone); err != nil {
			return errRepeated(index, sqlerr.From(err))
		}
	}
	return nil
}

// checkEachRow goes through the layer by the key's places, so that each search finds its page read already.
func (l Layer) checkEachRow(table, index *catalog.Object, layers []Layer, zone *datetime.Zone) error {
	runs, err := l.filingBy(Key{index.Index.Columns, true}).runsAt(l.Epoch)
	if err != nil {
		return err
	}
	return runs.Read().Through(storage.LastPlace, func(b *vector.Batch) error { return checkKey(table, index, spill.Unplaced(b), layers, zone) })
}

// keysAbove returns the keys that more than so many rows have, as rows that lack the other columns.
func (l Layer) keysAbove(key []int, rows int64) (*vector.Batch, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t, err := l.tallyOf(key, l.Epoch)
	if err != nil {
		return nil, err
	}
	keys := new(vector.Batch)
	keys.Gather(t.table.Keys, slices.DeleteFunc(t.liveIDs(), func(id int32) bool { return t.counts[id] <= rows }))
	b := &vector.Batch{Columns: make([]*vector.Vector, len(l.Kinds)), Len: keys.Len}
	for i, column := range key {
		b.Columns[column] = keys.Columns[i]
	}
	return b, nil
}

func errRepeated(index *catalog.Object, cause *sqlerr.Error) error {
	key, isDuplicate := strings.CutSuffix(cause.Detail, " already exists.")
	if !isDuplicate {
		return cause
	}
	return sqlerr.New(cause.Code, "could not create unique index %q", index.Name).About(cause.Subject).WithDetail("%s is duplicated.", key)
}
