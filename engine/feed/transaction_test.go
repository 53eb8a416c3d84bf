package feed

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A table is a Host with nothing else in it.
type table struct{ relation.Layer }

func (t *table) Committed() (relation.Layer, []byte, func()) { return t.Layer, nil, func() {} }

func (*table) Definition() *catalog.Object { return nil }

func (t *table) Commit(updates []Update) error {
	t.Epoch++
	for _, segment := range updates[0].Changes.Log.Segments() {
		t.Log.Append(segment.After(t.Epoch, window.Start, window.End))
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// randomChange returns one to a table of keys and texts, and makes it in the model too.
func randomChange(random *rand.Rand, model map[int64]string) exec.Change {
	c := exec.Change{Truncate: random.IntN(20) == 0, Rows: vector.NewBatch([]vector.Kind{vector.Int8, vector.Text}), Unchanged: make([]vector.Bitmap, 2)}
	if c.Truncate {
		clear(model)
	}
	var unchanged vector.Vector // for its bitmap
	add := func(key int64, text string, weight int64) {
		c.Rows.Columns[0].AppendWord(key)
		c.Rows.Columns[1].AppendString(text)
		if unchanged.AppendWord(0); text == "" && weight > 0 {
			unchanged.SetNull(c.Rows.Len)
		}
		c.Rows.Len, c.Rows.Weights = c.Rows.Len+1, append(c.Rows.Weights, weight)
	}
	for range random.IntN(12) {
		key, other := random.Int64N(8), random.Int64N(8)
		text, present := model[key]
		switch choice := random.IntN(4); {
		case choice == 0:
			add(key, "", -1)
			delete(model, key)
		case choice == 1 && present:
			add(key, "", 1)
		case choice == 2 && present && model[other] == "": // the key changes, and the text does not
			add(key, "", -1)
			add(other, "", 1)
			delete(model, key)
			model[other] = text
		default:
			model[key] = fmt.Sprint(random.Int())
			add(key, model[key], 1)
		}
	}
	c.Unchanged[1] = unchanged.Nulls
	return c
}

func TestChangesAddUpToTheUpstreamTable(t *testing.T) {
	store, err := storage.Open("", 1<<30)
	must(t, err)
	defer func() { must(t, store.Close()) }()
	o := &catalog.Object{PrimaryKey: []int{0}, Columns: []catalog.Column{
		{Column: vector.Column{Type: vector.Int8.Type()}}, {Column: vector.Column{Type: vector.Text.Type()}},
	}}
	host, model, random := &table{relation.Layer{Relation: relation.Of(o)}}, map[int64]string{}, rand.New(rand.NewPCG(1, 1))
	feeder := &Feeder{Object: o, Space: spill.NewSpace(store), Host: host}
	for range 300 {
		transaction := feeder.begin()
		for range random.IntN(4) {
			must(t, transaction.apply(randomChange(random, model)))
		}
		must(t, commit(transaction))
		chunks, err := host.Contents()
		must(t, err)
		stored := map[int64]string{}
		for _, chunk := range chunks {
			b, err := chunk.Read()
			must(t, err)
			for row := range b.Len {
				stored[b.Columns[0].Words[row]] += string(b.Columns[1].Bytes(row))
			}
		}
		if !maps.Equal(stored, model) {
			t.Fatalf("the table has %v, and upstream %v", stored, model)
		}
	}
}
