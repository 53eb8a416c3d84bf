package builtin

import (
	"math/bits"
	"slices"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
)

// maxCompared is the longest list of constants that is quicker to compare one by one than to probe.
const maxCompared = 6

func defineMembership(s *kernel.Set) {
	defineKeyword(s, In, "(any, any...) bool", nullAware|kernel.Listed, kernel.Once(newMembership))
}

// A membership is x IN (list).
type membership struct {
	probed   *valueSet // the constants, if they are many
	compared []int     // the other arguments
	hasNull  bool      // one of the constants is NULL

	matches  []int64
	repeated vector.Vector
}

func newMembership(c *kernel.Call) kernel.Kernel {
	m, probed := &membership{}, vector.New(c.Args[0].Kind)
	for i := 1; i < len(c.Args); i++ {
		switch constant := c.Constants[i]; {
		case constant != nil && constant.IsNull(0):
			m.hasNull = true
		case constant != nil && len(c.Args)-1 > maxCompared:
			probed.AppendRow(constant, 0)
		default:
			m.compared = append(m.compared, i)
		}
	}
	if probed.Len() > 0 {
		m.probed = newValueSet(probed)
	}
	return m.run
}

func (m *membership) run(c *kernel.Call) error {
	x, out := c.Args[0], c.Out.Words
	clear(out)
	if m.probed != nil {
		m.probed.mark(out, x)
	}
	m.matches = slices.Grow(m.matches[:0], len(out))[:len(out)]
	for _, i := range m.compared {
		item := c.Args[i]
		if c.Constants[i] != nil {
			item = m.repeat(item, len(out))
		}
		compare(m.matches, x, item, equal)
		for row := range item.Nulls.All() {
			m.matches[row] = 0
		}
		kernel.Pairs{Out: out, X: out, Y: m.matches}.Map(func(x, y int64) int64 { return x | y })
		c.Out.Nulls.Union(item.Nulls)
	}
	if m.hasNull || c.Out.Nulls.Any() { // a NULL item leaves unknown only the rows that no other matches
		for row, found := range out {
			if found != 0 {
				c.Out.Nulls.Remove(row)
			} else if m.hasNull {
				c.Out.Nulls.Add(row)
			}
		}
	}
	c.Out.Nulls.Union(x.Nulls)
	return nil
}

func (m *membership) repeat(constant *vector.Vector, n int) *vector.Vector {
	words, word := m.repeated.Resize(n), constant.Words[0]
	for row := range words {
		words[row] = word
	}
	m.repeated.Kind = constant.Kind
	m.repeated.Borrow(constant.Data)
	return &m.repeated
}

// A valueSet is an open-addressed hash table of a vector's rows.
type valueSet struct {
	values *vector.Vector
	slots  []int32 // a row of values plus one, or zero
	hashes []uint64
}

func newValueSet(values *vector.Vector) *valueSet {
	s := &valueSet{values: values, slots: make([]int32, 4<<bits.Len(uint(values.Len())))}
	s.hashes = vector.Hash([]*vector.Vector{values}, values.Len(), nil)
	for row := range s.hashes {
		*s.find(values, row) = int32(row) + 1
	}
	return s
}

// find returns the slot that holds, or would hold, a row of v, which must just have been hashed.
func (s *valueSet) find(v *vector.Vector, row int) *int32 {
	for i := s.hashes[row]; ; i++ {
		slot := &s.slots[i&uint64(len(s.slots)-1)]
		if *slot == 0 || vector.Equal(s.values, int(*slot-1), v, row) {
			return slot
		}
	}
}

// mark sets out to whether each row of v is in the set.
func (s *valueSet) mark(out []int64, v *vector.Vector) {
	s.hashes = vector.Hash([]*vector.Vector{v}, len(out), s.hashes)
	for row := range out {
		out[row] = vector.BoolWord(*s.find(v, row) != 0)
	}
}
