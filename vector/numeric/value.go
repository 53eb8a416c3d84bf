// Package numeric is PostgreSQL's exact decimal type.
//
// A value that fits is one word, coefficient (58 bits, signed) | scale (6 bits), and arithmetic on
// such words allocates nothing. Any other value, NaN and the infinities included, is wide: it is
// kept as its text form. A value that fits a word is never wide, so each value and scale has one form.
package numeric

// ScaleBits is how many low bits of a word hold the scale.
const ScaleBits = 6

const wideScale = 1<<ScaleBits - 1

// A Value is an immutable number with its display scale. The zero Value is 0.
type Value struct {
	Word int64
	Text []byte // only if the word is wide
}

// IsWide reports whether a word stands for a value that is kept as text.
func IsWide(word int64) bool { return word&wideScale == wideScale }

// Wide returns the wide value whose Text this is.
func Wide(text []byte) Value { return Value{Word: wideScale, Text: text} }
