package builtin

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// The names of functions that SQL spells with keywords.
const (
	Not              = "NOT"
	IsNull           = "IS NULL"
	IsTrue           = "IS TRUE"
	IsFalse          = "IS FALSE"
	NotDistinct      = "IS NOT DISTINCT FROM"
	In               = "IN"
	NullIf           = "NULLIF"
	Array            = "ARRAY"
	Subscript        = "SUBSCRIPT"
	Slice            = "SLICE"
	Row              = "ROW"
	Field            = "FIELD"       // of a record, by its place from 0
	Zip              = "ZIP"         // arrays side by side, as an array of records
	NullFields       = "NULL FIELDS" // whether a record is NULL, or all its fields are; if the second argument is true, any
	JSONColumn       = "JSON COLUMN" // a field of an object, for the function that the third argument names
	IsJSON           = "IS JSON"     // of the sort that the second argument names
	LookUp           = "LOOK UP"     // fills in the OIDs or names of references
	Series           = "SERIES"      // the values of generate_series, as an array
	RestrictInterval = "INTERVAL FIELDS"
	SingleRow        = "SINGLE ROW"  // true of a scalar subquery's count of rows, or an error
	KeyRepeats       = "KEY REPEATS" // false of the count of a sink's rows that have one key, or an error
)

// nullAware are the traits of a quick function that deals with NULLs itself.
const nullAware = kernel.Trivial | kernel.SeesNulls

func defineLogic(s *kernel.Set) {
	defineKeyword(s, Not, "(bool) bool", kernel.Trivial, negate)
	defineKeyword(s, IsTrue, "(bool) bool", nullAware, identity) // the word of a NULL is that of false
	defineKeyword(s, IsFalse, "(bool) bool", nullAware, isFalse)
	defineKeyword(s, IsNull, "(any) bool", nullAware, countNulls)
	defineKeyword(s, NotDistinct, "(any, any) bool", nullAware, notDistinct)
	defineKeyword(s, NullIf, "(any, any) any", nullAware, nullIf)
	defineKeyword(s, SingleRow, "(int8) bool", 0, kernel.Words(singleRow))
	defineKeyword(s, KeyRepeats, "(int8) bool", 0, kernel.Words(keyRepeats))

	s.Define("num_nulls(any...) int4", "How many of the arguments are NULL.", nullAware, countNulls)
	s.Define("num_nonnulls(any...) int4", "How many of the arguments are not NULL.", nullAware, countNonNulls)
	s.Define("greatest(anycompatible...) anycompatible", "The largest argument, ignoring NULLs.", kernel.Safe|kernel.SeesNulls|kernel.Compares, extreme(1))
	s.Define("least(anycompatible...) anycompatible", "The smallest argument, ignoring NULLs.", kernel.Safe|kernel.SeesNulls|kernel.Compares, extreme(-1))
}

// identity gives the first argument.
func identity(c *kernel.Call) error {
	words := c.Singles(0)
	copy(words.Out, words.X)
	c.Out.Borrow(c.Args[0].Data)
	return nil
}

func singleRow(c *kernel.Call) (int64, error) {
	if c.Int(0) > 1 {
		return 0, sqlerr.New(pgerrcode.CardinalityViolation, "more than one row returned by a subquery used as an expression")
	}
	return 1, nil
}

func keyRepeats(c *kernel.Call) (int64, error) {
	if rows := c.Int(0); rows > 1 {
		return 0, sqlerr.New(pgerrcode.UniqueViolation, "%d rows of the sink have the same key", rows)
	}
	return 0, nil
}

func negate(c *kernel.Call) error {
	c.Singles(0).Map(func(x int64) int64 { return x ^ 1 })
	return nil
}

func isFalse(c *kernel.Call) error {
	err := negate(c)
	for row := range c.Args[0].Nulls.All() {
		c.Out.Words[row] = 0
	}
	return err
}

func countNulls(c *kernel.Call) error {
	clear(c.Out.Words)
	for _, arg := range c.Args {
		for row := range arg.Nulls.All() {
			c.Out.Words[row]++
		}
	}
	return nil
}

func countNonNulls(c *kernel.Call) error {
	err := countNulls(c)
	for row, nulls := range c.Out.Words {
		c.Out.Words[row] = int64(len(c.Args)) - nulls
	}
	return err
}

func notDistinct(c *kernel.Call) error {
	x, y := c.Args[0], c.Args[1]
	compare(c.Out.Words, x, y, equal)
	for row := range x.Nulls.All() {
		c.Out.Words[row] = vector.BoolWord(y.IsNull(row))
	}
	for row := range y.Nulls.All() {
		c.Out.Words[row] = vector.BoolWord(x.IsNull(row))
	}
	return nil
}

func nullIf(c *kernel.Call) error {
	x, y := c.Args[0], c.Args[1]
	compare(c.Out.Words, x, y, equal)
	c.Out.Nulls.Union(x.Nulls)
	for row, same := range c.Out.Words {
		if same != 0 && !y.IsNull(row) {
			c.Out.Nulls.Add(row)
		}
	}
	return identity(c)
}

// extreme picks the argument that compares to all others with the given sign, and the first among equals.
func extreme(sign int) kernel.Kernel {
	return kernel.Once(func(c *kernel.Call) kernel.Kernel {
		order := c.Type.Kind.Comparer()
		return kernel.Words(func(c *kernel.Call) (int64, error) {
			best := c.Args[0]
			for _, arg := range c.Args[1:] {
				if !arg.IsNull(c.Row) && (best.IsNull(c.Row) || order(arg, c.Row, best, c.Row)*sign > 0) {
					best = arg
				}
			}
			return unlessNull(c, c.Out.Store(best, c.Row), !best.IsNull(c.Row)), nil
		})
	})
}
