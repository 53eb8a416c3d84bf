package kernel

import (
	"iter"
	"math"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/numeric"
)

// A Call is one use of a function in one program. One goroutine runs it, batch after batch.
type Call struct {
	Zone *datetime.Zone
	Type vector.Type // the result's
	Args []*vector.Vector
	// Catalog is set for a function that ReadsCatalog.
	Catalog Catalog
	// Constants has the single row of each argument that is the same in every batch, and nil for the others.
	Constants []*vector.Vector
	// Out has a word for every row. Unless the function SeesNulls, the rows with a NULL argument are
	// already NULL; a kernel may leave anything in their words.
	Out vector.Vector
	// Row is the row that the methods below read.
	Row int

	first, end int // the rows that the kernel is to compute
	prepared   *preparations
	elements   vector.Vector // of the array that is being built
}

// Rows yields the rows to compute, which are not yet NULL, and makes each the current Row.
func (c *Call) Rows() iter.Seq[int] {
	return func(yield func(int) bool) {
		nulls := c.Out.Nulls
		for row, end := c.first, c.end; row < end; row++ {
			if nulls.Has(row) {
				continue
			}
			c.Row = row
			if !yield(row) {
				return
			}
		}
	}
}

// Has reports whether the call gives the optional argument i.
func (c *Call) Has(i int) bool { return i < len(c.Args) }

// IsNull reports whether argument i is NULL.
func (c *Call) IsNull(i int) bool { return c.Args[i].IsNull(c.Row) }

// Int returns argument i, an integer, date or timestamp.
func (c *Call) Int(i int) int64 { return c.Args[i].Words[c.Row] }

// IntOr is Int for an optional argument.
func (c *Call) IntOr(i int, otherwise int64) int64 {
	if c.Has(i) {
		return c.Int(i)
	}
	return otherwise
}

// Float returns argument i.
func (c *Call) Float(i int) float64 { return math.Float64frombits(uint64(c.Int(i))) }

// Text returns argument i, which must not be changed or kept.
func (c *Call) Text(i int) []byte { return c.Args[i].Bytes(c.Row) }

// TextOr is Text for an optional argument.
func (c *Call) TextOr(i int, otherwise []byte) []byte {
	if c.Has(i) {
		return c.Text(i)
	}
	return otherwise
}

// Numeric returns argument i.
func (c *Call) Numeric(i int) numeric.Value { return c.Args[i].Numeric(c.Row) }

// Interval returns argument i.
func (c *Call) Interval(i int) datetime.Interval { return c.Args[i].Interval(c.Row) }

// Elements returns those of argument i, an array, which must not be changed or kept.
func (c *Call) Elements(i int) vector.Vector { return c.Args[i].Elements(c.Row) }

// SetNull makes the result NULL, whatever the rule then returns.
func (c *Call) SetNull() { c.Out.Nulls.Add(c.Row) }
