package aggregate

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/vector"
)

// A key stands for a row of arguments. Keys order as their rows do, and twins get different keys.
type key interface{ int64 | string }

// A keyCodec converts between rows and keys.
type keyCodec[K key] interface {
	// keys returns the keys of the first n rows, which are borrowed until the next call.
	keys(args []*vector.Vector, n int) []K
	// keep returns a copy that may be stored.
	keep(k K) K
	// appendRow is the inverse of keys.
	appendRow(dst []*vector.Vector, k K)
	// encode and decode give the exported form. A decoded key is borrowed.
	encode(dst []byte, k K) []byte
	decode(r *reader) K
	// store and load keep keys in a vector of the storedKind. A loaded key is borrowed.
	store(dst *vector.Vector, k K)
	load(v *vector.Vector, row int) K
	storedKind() vector.Kind
}

// wordKeys serves one argument, never NULL, whose value is its word.
type wordKeys struct{ scratch []int64 }

func (c *wordKeys) keys(args []*vector.Vector, n int) []int64 {
	if !args[0].Kind.IsFloat() {
		return args[0].Words[:n]
	}
	c.scratch = sized(c.scratch, n)
	for i, f := range args[0].Floats()[:n] {
		c.scratch[i] = floatKey(f)
	}
	return c.scratch
}

func (*wordKeys) keep(k int64) int64                   { return k }
func (*wordKeys) encode(dst []byte, k int64) []byte    { return appendInt(dst, k) }
func (*wordKeys) decode(r *reader) int64               { return r.int() }
func (*wordKeys) store(dst *vector.Vector, k int64)    { dst.AppendWord(k) }
func (*wordKeys) load(v *vector.Vector, row int) int64 { return v.Words[row] }
func (*wordKeys) storedKind() vector.Kind              { return vector.Int8 }

func (*wordKeys) appendRow(dst []*vector.Vector, k int64) {
	if dst[0].Kind.IsFloat() {
		k = flipNegative(k)
	}
	dst[0].AppendWord(k)
}

// floatKey puts -0 just below 0, and every NaN above infinity.
func floatKey(f float64) int64 {
	if math.IsNaN(f) {
		f = math.NaN()
	}
	return flipNegative(floatWord(f))
}

func floatWord(f float64) int64 { return int64(math.Float64bits(f)) }

// flipNegative converts a float's sign and magnitude to the order of integers, and back.
func flipNegative(word int64) int64 { return word ^ word>>63&math.MaxInt64 }

type stringKeys struct{ scratch []string }

func (*stringKeys) keep(k string) string                  { return strings.Clone(k) }
func (*stringKeys) encode(dst []byte, k string) []byte    { return appendBytes(dst, k) }
func (*stringKeys) decode(r *reader) string               { return borrowString(r.bytes()) }
func (*stringKeys) store(dst *vector.Vector, k string)    { dst.AppendString(k) }
func (*stringKeys) load(v *vector.Vector, row int) string { return borrowString(v.Bytes(row)) }
func (*stringKeys) storedKind() vector.Kind               { return encodedKind }

// textKeys serves one argument, never NULL, that is OrderedByBytes.
type textKeys struct{ stringKeys }

func (c *textKeys) keys(args []*vector.Vector, n int) []string {
	c.scratch = sized(c.scratch, n)
	for i := range c.scratch {
		c.scratch[i] = borrowString(args[0].Bytes(i))
	}
	return c.scratch
}

func (*textKeys) appendRow(dst []*vector.Vector, k string) { dst[0].AppendString(k) }

// rowKeys serves any arguments, by its sort keys and then in ascending order with NULLs last.
// Twins differ only after their class:
//
//	class: each sort key's and each value's order bytes | each value, exactly | length of the class (4 bytes)
type rowKeys struct {
	stringKeys
	order  []vector.SortKey
	extras int // how many columns follow the arguments, only to be sorted by
	buffer []byte
}

const classLengthSize = 4

func (c *rowKeys) keys(columns []*vector.Vector, n int) []string {
	args := columns[:len(columns)-c.extras]
	c.scratch, c.buffer = sized(c.scratch, n), c.buffer[:0]
	for row := range n {
		start := len(c.buffer)
		for _, key := range c.order {
			c.buffer = appendSortKey(c.buffer, columns[key.Column], row, key)
		}
		for _, arg := range args {
			c.buffer = appendOrder(c.buffer, arg, row)
		}
		classLength := len(c.buffer) - start
		for _, arg := range args {
			c.buffer = appendValue(c.buffer, arg, row)
		}
		c.buffer = binary.BigEndian.AppendUint32(c.buffer, uint32(classLength))
		c.scratch[row] = borrowString(c.buffer[start:])
	}
	return c.scratch
}

func (*rowKeys) appendRow(dst []*vector.Vector, k string) {
	values := reader(k[len(classOf(k)):])
	values.row(dst)
}

// classOf returns the part of a row's key that equal rows share.
func classOf(k string) string {
	return k[:binary.BigEndian.Uint32([]byte(k[len(k)-classLengthSize:]))]
}

func hasTwins(kinds []vector.Kind) bool {
	return slices.ContainsFunc(kinds, func(k vector.Kind) bool { return !k.OrderedByWord() && !k.OrderedByBytes() })
}
