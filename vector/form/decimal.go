package form

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

// maxDecimalDigits is how many digits a uint64 always holds.
const maxDecimalDigits = 19

var powersOfTen = func() (powers [maxDecimalDigits + 1]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 10 * powers[i-1]
	}
	return powers
}()

// A decimal is digits / 10^scale.
type decimal struct {
	digits   uint64
	scale    int
	negative bool
}

// scanDecimal reads the usual spelling of a float or numeric, such as -12.50, eight bytes at a time.
// It looks past the span, and declines one near the end of data.
func scanDecimal(data []byte, span int64) (d decimal, ok bool) {
	const ones, lookahead = 0x0101010101010101, 32
	at, length := vector.SpanOf(span)
	if at+lookahead > len(data) {
		return d, false
	}
	d.negative = data[at] == '-'
	sign := int(vector.BoolWord(d.negative))
	text, length := data[at+sign:at+lookahead], length-sign
	word := binary.LittleEndian.Uint64(text)
	others := word ^ '0'*ones
	whole := min(bits.TrailingZeros64((others|(others+0x76*ones))&(0x80*ones))>>3, length)
	if whole <= 0 || length > maxDecimalDigits+2 {
		return d, false
	}
	d.digits, _ = leadingDigits(word, whole)
	for ; whole >= 8 && whole < min(length, maxDecimalDigits) && text[whole]-'0' <= 9; whole++ {
		d.digits = 10*d.digits + uint64(text[whole]-'0')
	}
	if whole == length {
		return d, true
	}
	d.scale = length - whole - 1
	ok = text[whole] == '.' && (length <= maxDecimalDigits+1 || d.digits == 0)
	for next := whole + 1; next < length; next += 8 {
		count := min(length-next, 8)
		digits, allDigits := leadingDigits(binary.LittleEndian.Uint64(text[next:]), count)
		d.digits, ok = d.digits*powersOfTen[count]+digits, ok && allDigits
	}
	return d, ok
}

// float returns the nearest float.
func (d decimal) float() float64 {
	const exactBelow = 1 << 53
	divisor, sign := powersOfTen[d.scale], uint64(vector.BoolWord(d.negative))<<63
	if d.digits < exactBelow { // as is every power of ten here, once its twos are taken out
		return math.Float64frombits(math.Float64bits(float64(int64(d.digits))/float64(divisor)) | sign)
	}
	// A quotient of 62 or 63 bits, whose last says whether any would follow, rounds as the exact one does.
	up, down := bits.LeadingZeros64(d.digits), bits.LeadingZeros64(divisor)
	quotient, rest := bits.Div64(d.digits<<up>>2, d.digits<<up<<62, divisor<<down)
	f := float64(int64(quotient) | vector.BoolWord(rest != 0))
	return math.Float64frombits(math.Float64bits(f) - uint64(62+up-down)<<52 | sign)
}

func float8ColumnParser(_ vector.Type, parse Parser) ColumnParser {
	return func(v *vector.Vector, data []byte) (int, error) {
		for row, span := range v.Words {
			if d, ok := scanDecimal(data, span); ok {
				v.Words[row] = int64(math.Float64bits(d.float()))
			} else if err := parse.inPlace(v, row, data); err != nil {
				return row, err
			}
		}
		return 0, nil
	}
}

// numericColumnParser leaves to parse any value that must be rounded, or that a word may not hold.
func numericColumnParser(t vector.Type, parse Parser) ColumnParser {
	const wordDigits = 17
	limit, scale := powersOfTen[wordDigits], int(t.Scale)
	if t.Modified {
		limit = powersOfTen[min(t.Precision, wordDigits)]
	}
	return func(v *vector.Vector, data []byte) (int, error) {
		for row, span := range v.Words {
			d, ok := scanDecimal(data, span)
			if ok = ok && (!t.Modified || d.widen(scale)); ok && d.digits < limit {
				v.Words[row] = numeric.FromScaled(int64(d.digits)*(1-2*vector.BoolWord(d.negative)), d.scale).Word
			} else if err := parse.inPlace(v, row, data); err != nil {
				return row, err
			}
		}
		return 0, nil
	}
}

// widen adds zeros up to a scale, and reports whether it could.
func (d *decimal) widen(scale int) bool {
	if scale < d.scale || scale > maxDecimalDigits {
		return false
	}
	overflow, digits := bits.Mul64(d.digits, powersOfTen[scale-d.scale])
	d.digits, d.scale = digits, scale
	return overflow == 0
}
