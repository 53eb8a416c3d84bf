package kernel

import (
	"math"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/numeric"
)

// The drivers are not inlined, because the compiler would then leave calls in the copy of their loop.

// ErrTooLong refuses a value of more than vector.MaxValueSize bytes.
var ErrTooLong = sqlerr.New(pgerrcode.ProgramLimitExceeded, "requested length too large")

// ErrUnknownArgument refuses a quoted literal where nothing says what type it has.
var ErrUnknownArgument = sqlerr.New(pgerrcode.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")

// Words makes a kernel from a rule that gives a row's word: an integer, date or timestamp, or what
// it stored in c.Out.
//
//go:noinline
func Words(rule func(c *Call) (int64, error)) Kernel {
	return func(c *Call) error {
		most := ceiling.Bytes()
		for row := range c.Rows() {
			word, err := rule(c)
			if err != nil {
				return err
			}
			if c.Out.Words[row] = word; len(c.Out.Data) > most {
				ceiling.Enforce(c.Out.OwnData())
			}
		}
		return nil
	}
}

// Bools makes a kernel from a test.
//
//go:noinline
func Bools(rule func(c *Call) bool) Kernel {
	return func(c *Call) error {
		for row := range c.Rows() {
			c.Out.Words[row] = vector.BoolWord(rule(c))
		}
		return nil
	}
}

// Floats makes a kernel from a rule that gives a float.
//
//go:noinline
func Floats(rule func(c *Call) (float64, error)) Kernel {
	return Words(func(c *Call) (int64, error) {
		f, err := rule(c)
		return int64(math.Float64bits(f)), err
	})
}

// Numerics makes a kernel from a rule that gives a numeric.
//
//go:noinline
func Numerics(rule func(c *Call) (numeric.Value, error)) Kernel {
	return Words(func(c *Call) (int64, error) {
		n, err := rule(c)
		return c.Out.StoreNumeric(n), err
	})
}

// Intervals makes a kernel from a rule that gives an interval.
//
//go:noinline
func Intervals(rule func(c *Call) (datetime.Interval, error)) Kernel {
	return Words(func(c *Call) (int64, error) {
		i, err := rule(c)
		return c.Out.StoreInterval(i), err
	})
}

// Texts makes a kernel from a rule that appends a row's text to dst. A rule whose result may be
// many times the size of its arguments returns ErrTooLong itself, before it allocates.
//
//go:noinline
func Texts(rule func(dst []byte, c *Call) ([]byte, error)) Kernel {
	const maxData = 1<<34 - 1 // as far as a span can point
	return func(c *Call) error {
		data, most := c.Out.Data, min(vector.MaxValueSize, ceiling.Bytes())
		for row := range c.Rows() {
			start := len(data)
			var err error
			if data, err = rule(data, c); err != nil {
				return err
			}
			if len(data) > most {
				if len(data)-start > vector.MaxValueSize || len(data) > maxData {
					return ErrTooLong
				}
				ceiling.Enforce(len(data))
			}
			c.Out.Words[row] = vector.Span(start, len(data)-start)
		}
		c.Out.Data = data
		return nil
	}
}

// Arrays makes a kernel from a rule that appends the elements of a row's array to dst, which is empty.
func Arrays(rule func(dst *vector.Vector, c *Call) error) Kernel {
	return Words(func(c *Call) (int64, error) {
		c.elements.Reset()
		c.elements.Kind = c.Type.Kind.Element()
		if err := rule(&c.elements, c); err != nil {
			return 0, err
		}
		ceiling.Enforce(len(c.Out.Data) + c.elements.Size())
		return array.StoreAll(&c.Out, &c.elements)
	})
}

// Parts makes a kernel from a rule that gives the bounds of a part of its first argument, s.
// The result points into that argument.
//
//go:noinline
func Parts(rule func(s []byte, c *Call) (start, end int, err error)) Kernel {
	return func(c *Call) error {
		src := c.Args[0]
		c.Out.Borrow(src.Data)
		for row := range c.Rows() {
			offset, length := vector.SpanOf(src.Words[row])
			start, end, err := rule(src.Data[offset:offset+length], c)
			if err != nil {
				return err
			}
			c.Out.Words[row] = vector.Span(offset+start, end-start)
		}
		return nil
	}
}
