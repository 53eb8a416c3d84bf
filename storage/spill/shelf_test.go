package spill

import (
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

const shelvedKeys = 3000

// A trial is a shelf of keys and values, and the value that each key should have.
type trial struct {
	*testing.T
	*Shelf
	random *rand.Rand
	values map[int64]int64
}

func newTrial(t *testing.T, rule Rule) trial {
	store, err := storage.OpenInMemory(4 << 20)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return trial{t, NewSpace(store).NewShelf([]int{0}, rule, nil), rand.New(rand.NewPCG(1, uint64(rule))), map[int64]int64{}}
}

// change shelves new values for some keys.
func (t trial) change() {
	b := vector.NewBatch([]vector.Kind{vector.Int8, vector.Int8})
	add := func(key, value, weight int64) {
		b.Columns[0].AppendWord(key)
		b.Columns[1].AppendWord(value)
		b.Len, b.Weights = b.Len+1, append(b.Weights, weight)
	}
	for range shelvedKeys {
		key, value := t.random.Int64N(shelvedKeys), t.random.Int64()
		if old, had := t.values[key]; had && t.rule == Cancel {
			add(key, old, -1)
		}
		add(key, value, 1)
		t.values[key] = value
	}
	changes := t.NewChanges()
	if err := changes.Add(b); err != nil {
		t.Fatal(err)
	}
	runs, err := t.Settle(t.Context(), changes)
	if err != nil {
		t.Fatal(err)
	}
	t.Add(runs)
}

// check searches so slowly that Find takes the shelf to be on a disk.
func (t trial) check() {
	keys := &vector.Batch{Columns: []*vector.Vector{{Kind: vector.Int8, Words: slices.Collect(maps.Keys(t.values))}}, Len: len(t.values)}
	placer, found := Placer{Key: t.key}, map[int64]int64{}
	stall := sync.OnceFunc(func() { time.Sleep(time.Millisecond) })
	err := t.Runs().Find(slices.Sorted(slices.Values(storage.Places(placer.Place(keys)))), func(b *vector.Batch) error {
		stall()
		for row, key := range b.Columns[0].Words {
			if t.rule == Replace {
				found[key] = 0
			}
			found[key] += b.Weight(row) * b.Columns[1].Words[row]
		}
		return nil
	})
	if err != nil || !maps.Equal(found, t.values) {
		t.Fatalf("the shelf has other values: %v", err)
	}
}

func (t trial) awaitMerges(left int) {
	for {
		t.mu.Lock()
		claims := slices.Clone(t.claims)
		t.mu.Unlock()
		if len(claims) <= left {
			return
		}
		<-claims[len(claims)-1].done
	}
}

func TestNewLevelsMergeWhileOldOnesDo(t *testing.T) {
	for _, rule := range []Rule{Cancel, Replace} {
		t := newTrial(t, rule)
		t.change()
		// A merge of the oldest level that has taken the long turn, and is stuck there.
		stuck := &claim{t.Runs(), make(chan struct{})}
		t.claims = append(t.claims, stuck)
		for range 5 * shelfLevels {
			t.change()
			t.Tidy(false, nil)
			t.check()
			t.awaitMerges(1)
		}
		if levels := len(t.Runs().Levels()); levels > shelfLevels+1 {
			t.Errorf("rule %d left %d levels", rule, levels)
		}
		t.mergeInTurn(t.Context(), stuck, merge{})
		t.check()
		t.Tidy(true, nil)
		t.awaitMerges(0)
		t.check()
		if rows, _ := t.Runs().Size(); rows > shelvedKeys+shelvedKeys/10 {
			t.Errorf("rule %d left %d rows for %d keys", rule, rows, shelvedKeys)
		}
	}
}
