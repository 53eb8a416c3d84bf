package form

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

type floatKind struct {
	kind         vector.Kind
	bits         int
	mantissaBits int
	plainBelow   float64 // from here up, the text has an exponent
}

func floatCodec(k vector.Kind) forms {
	kind, column := floatKind{k, 64, 53, 1e15}, float8ColumnParser
	if k == vector.Float4 {
		kind, column = floatKind{k, 32, 24, 1e6}, nil
	}
	return &codec[float64]{
		load:  func(v *vector.Vector, row int) float64 { return v.Floats()[row] },
		store: func(_ *vector.Vector, f float64) int64 { return int64(math.Float64bits(f)) },
		parse: kind.parse, appendText: kind.appendText, column: column,
		binarySize: kind.bits / 8, parseBinary: kind.parseBinary, appendBinary: kind.appendBinary,
	}
}

// parse follows C's strtod, which differs from Go in underscores, hexadecimals, signed NaNs and underflow.
func (k floatKind) parse(text []byte, _ *datetime.Zone) (float64, error) {
	if f, err := strconv.ParseFloat(string(text), k.bits); err == nil && f != 0 && bytes.IndexByte(text, '_') < 0 {
		return f, nil
	}
	number := bytes.Trim(text, whitespace)
	unsigned, _ := cutSign(number)
	if bytes.EqualFold(unsigned, []byte("nan")) {
		return math.NaN(), nil
	}
	mantissa, base := cutBase(unsigned)
	exponentMarks, missingExponent := "eE", ""
	if base == 16 {
		exponentMarks, missingExponent = "pP", "p0"
	}
	if mark := bytes.IndexAny(mantissa, exponentMarks); mark >= 0 {
		mantissa, missingExponent = mantissa[:mark], ""
	}
	f, err := strconv.ParseFloat(string(number)+missingExponent, k.bits)
	switch {
	case errors.Is(err, strconv.ErrSyntax) || bytes.IndexByte(number, '_') >= 0:
		return 0, errSyntax(k.kind, text)
	case err != nil || f == 0 && len(bytes.Trim(mantissa, "0.")) > 0:
		return 0, sqlerr.New(pgerrcode.NumericValueOutOfRange, `"%s" is out of range for type %s`, number, k.kind)
	}
	return f, nil
}

func (k floatKind) appendText(dst []byte, f float64, _ *datetime.Zone) []byte {
	plainFrom := 1e-4
	if k.bits == 32 {
		plainFrom = float64(float32(plainFrom))
	}
	switch magnitude := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case f == 0 || plainFrom <= magnitude && magnitude < k.plainBelow:
		return strconv.AppendFloat(dst, f, 'f', -1, k.bits)
	}
	// Go's shortest form may lie exactly between two floats, as 1e+23 does. PostgreSQL's never does.
	for precision := -1; ; {
		text := strconv.AppendFloat(dst, f, 'e', precision, k.bits)
		coefficient, digits, exponent := splitScientific(text[len(dst):])
		if !k.isHalfway(coefficient, exponent-digits+1) {
			return text
		}
		precision = digits
	}
}

func splitScientific(text []byte) (coefficient uint64, digits, exponent int) {
	mark := bytes.IndexByte(text, 'e')
	for _, c := range text[:mark] {
		if c != '-' && c != '.' {
			coefficient, digits = 10*coefficient+uint64(c-'0'), digits+1
		}
	}
	exponent, _ = strconv.Atoi(string(text[mark+1:]))
	return coefficient, digits, exponent
}

// isHalfway reports whether coefficient × 10^power is an integer with one bit more than the mantissa holds.
func (k floatKind) isHalfway(coefficient uint64, power int) bool {
	odd := coefficient >> bits.TrailingZeros64(coefficient)
	for ; power > 0 && bits.Len64(odd) <= k.mantissaBits; power-- {
		odd *= 5
	}
	return power == 0 && bits.Len64(odd) == k.mantissaBits+1
}

func (k floatKind) parseBinary(b []byte) (float64, error) {
	if k.bits == 32 {
		return float64(math.Float32frombits(uint32(readSigned(b)))), nil
	}
	return math.Float64frombits(uint64(readSigned(b))), nil
}

func (k floatKind) appendBinary(dst []byte, f float64) []byte {
	if k.bits == 32 {
		return appendSigned(dst, int64(math.Float32bits(float32(f))), 4)
	}
	return appendSigned(dst, int64(math.Float64bits(f)), 8)
}
