package vector_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/vector"
)

// Spans of every length lie anywhere in small and large buffers, beside bytes that must not count.
func TestShortTextsIgnoreTheirSurroundings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	texts := func() *vector.Vector {
		v := &vector.Vector{Kind: vector.Text, Data: make([]byte, random.IntN(1000))}
		for i := range v.Data {
			v.Data[i] = byte(random.IntN(40) / 39)
		}
		for range 200 {
			end := len(v.Data) - random.IntN(min(len(v.Data), 80)+1)
			length := random.IntN(min(end, 40) + 1)
			v.AppendWord(vector.Span(end-length, length))
		}
		return v
	}
	for range 500 {
		a, b, copied := texts(), texts(), vector.New(vector.Text)
		rows, equal := a.Len(), make([]int64, a.Len())
		copied.Append(a, vector.Identity(rows))
		vector.EqualBytes(equal, a, b)
		hash := func(v *vector.Vector) []uint64 { return vector.QuickHash([]*vector.Vector{v}, rows, nil) }
		ofA, ofB, ofCopy := hash(a), hash(b), hash(copied)
		for row := range rows {
			same := bytes.Equal(a.Bytes(row), b.Bytes(row))
			if same != (equal[row] == 1) || same != (ofA[row] == ofB[row]) {
				t.Fatalf("%v and %v: equal is %d, and the hashes are %x and %x", a.Bytes(row), b.Bytes(row), equal[row], ofA[row], ofB[row])
			}
			if !bytes.Equal(a.Bytes(row), copied.Bytes(row)) || ofA[row] != ofCopy[row] {
				t.Fatalf("%v was copied as %v", a.Bytes(row), copied.Bytes(row))
			}
		}
	}
}

func TestAnUpdateSharesItsUnchangedText(t *testing.T) {
	long, other := strings.Repeat("a", 100), strings.Repeat("a", 99)+"b"
	texts := []string{long, long, long, other, other, "", "", "short", "short"}
	b := vector.NewBatch([]vector.Kind{vector.Text})
	for _, text := range texts {
		b.Columns[0].AppendString(text)
		b.Len, b.Weights = b.Len+1, append(b.Weights, int64(b.Len%2*2-1))
	}
	copied := b.Clone().Columns[0]
	for row, text := range texts {
		if got := string(copied.Bytes(row)); got != text {
			t.Errorf("row %d was copied as %q", row, got)
		}
	}
	if len(copied.Data) != 310 {
		t.Errorf("the copy has %d bytes of text", len(copied.Data))
	}
}
