package jsonb

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/sqlerr"
)

const (
	// MaxDepth is how many arrays and objects may lie within each other.
	MaxDepth = 2000
	// MaxSize is the most bytes that a Value may have.
	MaxSize = 1<<28 - 1
)

var (
	errTooDeep = sqlerr.New(pgerrcode.StatementTooComplex, "stack depth limit exceeded").
			WithDetail("JSON may be nested at most %d levels deep.", MaxDepth)
	errTooLarge = sqlerr.New(pgerrcode.ProgramLimitExceeded, "total size of jsonb exceeds the maximum of %d bytes", MaxSize)
)

// A builder appends one Value to out.
type builder struct {
	out    []byte
	base   int   // where the Value starts
	starts []int // of the items of every open container
	most   int   // the ceiling, for both

	fields   []field // scratch for sorting an object
	unsorted []byte
}

// A field is where a key starts, where its value does, and where that ends.
type field struct{ key, value, end int }

// A frame is an open container: where its tag is, and which of starts is its first.
type frame struct{ tag, first int }

var builders = sync.Pool{New: func() any { return new(builder) }}

func newBuilder(dst []byte) *builder {
	b := builders.Get().(*builder)
	b.out, b.base, b.starts, b.most = dst, len(dst), b.starts[:0], ceiling.Bytes()
	return b
}

// finish gives up the builder, and returns what it built or else the error.
func (b *builder) finish(err error) ([]byte, error) {
	out := b.out
	if err == nil {
		err = b.checkSize()
	}
	if err != nil {
		out = out[:b.base]
	}
	b.out = nil
	builders.Put(b)
	return out, err
}

func (b *builder) checkSize() error {
	if len(b.out)-b.base > MaxSize {
		return errTooLarge
	}
	return nil
}

// enforceCeiling is for parsing, where two bytes of text can take many more here.
func (b *builder) enforceCeiling() {
	if bytes := len(b.out) - b.base + 8*len(b.starts); bytes > b.most {
		ceiling.Enforce(bytes)
	}
}

// begin starts an item, whose body the caller appends to out.
func (b *builder) begin(t Type) {
	b.starts = append(b.starts, len(b.out))
	b.out = append(b.out, byte(t))
}

func (b *builder) addScalar(t Type, body []byte) {
	b.begin(t)
	b.out = append(b.out, body...)
}

func (b *builder) add(v Value) {
	b.starts = append(b.starts, len(b.out))
	b.out = append(b.out, v...)
}

func (b *builder) addItems(c *container, first, end int) {
	for i := first; i < end; i++ {
		b.add(c.item(i))
	}
}

func (b *builder) open(t Type) frame {
	b.begin(t)
	return frame{tag: len(b.out) - 1, first: len(b.starts)}
}

// close ends a container. The fields of an object may have come in any order; the last of a key wins.
func (b *builder) close(f frame) {
	if Type(b.out[f.tag]) == Object && !b.isSorted(b.starts[f.first:]) {
		b.sortFields(f)
	}
	width, table := 4, len(b.out)
	switch {
	case table-f.tag <= math.MaxUint8:
		width = 1
	case table-f.tag <= math.MaxUint16:
		width = 2
	}
	b.out[f.tag] |= byte(width) << widthShift
	b.starts = append(b.starts, table)
	for _, start := range b.starts[f.first:] {
		b.out = binary.LittleEndian.AppendUint32(b.out, uint32(start-f.tag))[:len(b.out)+width]
	}
	b.starts = b.starts[:f.first]
}

func (b *builder) isSorted(starts []int) bool {
	for i := 2; i < len(starts); i += 2 {
		if compareKeys(b.out[starts[i-2]:starts[i-1]], b.out[starts[i]:starts[i+1]]) >= 0 {
			return false
		}
	}
	return true
}

func (b *builder) sortFields(f frame) {
	b.starts = append(b.starts, len(b.out))
	b.fields, b.unsorted = b.fields[:0], append(b.unsorted[:0], b.out[f.tag:]...)
	for s := b.starts[f.first:]; len(s) > 1; s = s[2:] {
		b.fields = append(b.fields, field{s[0] - f.tag, s[1] - f.tag, s[2] - f.tag})
	}
	byKey := func(x, y field) int { return compareKeys(b.unsorted[x.key:x.value], b.unsorted[y.key:y.value]) }
	slices.SortFunc(b.fields, func(x, y field) int {
		if order := byKey(x, y); order != 0 {
			return order
		}
		return x.key - y.key
	})

	b.out, b.starts = b.out[:f.tag+1], b.starts[:f.first]
	for i, x := range b.fields {
		if i+1 == len(b.fields) || byKey(x, b.fields[i+1]) != 0 {
			b.starts = append(b.starts, len(b.out), len(b.out)+x.value-x.key)
			b.out = append(b.out, b.unsorted[x.key:x.end]...)
		}
	}
}
