package numeric

import (
	"bytes"
	"math"
	"math/big"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

var spelledValues = []struct {
	name  string
	value Value
}{
	{"nan", nan},
	{"infinity", positiveInfinity}, {"+infinity", positiveInfinity}, {"-infinity", negativeInfinity},
	{"inf", positiveInfinity}, {"+inf", positiveInfinity}, {"-inf", negativeInfinity},
}

// Parse reads any form that PostgreSQL does, such as 1.50, 1e5, 0xff, 1_000 or NaN. It never keeps text.
func Parse(text []byte) (Value, error) {
	if word, ok := parseWord(text); ok {
		return Value{Word: word}, nil
	}
	trimmed := bytes.Trim(text, " \t\n\r\v\f")
	for _, spelled := range spelledValues {
		if len(trimmed) == len(spelled.name) && bytes.EqualFold(trimmed, []byte(spelled.name)) {
			return spelled.value, nil
		}
	}
	negative, rest := cutSign(trimmed)
	var v Value
	var err error
	if base := prefixedBase(rest); base != 10 {
		v, err = parseInBase(negative, rest[2:], base)
	} else {
		v, err = parseDecimal(negative, rest)
	}
	if err == strconv.ErrSyntax { //nolint:errorlint // never wrapped
		err = sqlerr.New(pgerrcode.InvalidTextRepresentation, `invalid input syntax for type numeric: "%s"`, string(text))
	}
	return v, err
}

// parseWord reads the usual form, a sign and digits with at most one point, if the value fits a word.
func parseWord(text []byte) (word int64, ok bool) {
	negative, text := cutSign(text)
	coefficient, point := int64(0), -1
	for i, c := range text {
		switch {
		case c-'0' <= 9 && coefficient <= maxCoefficient:
			coefficient = coefficient*10 + int64(c-'0')
		case c == '.' && point < 0 && len(text) > 1:
			point = i
		default:
			return 0, false
		}
	}
	if negative {
		coefficient = -coefficient
	}
	if point < 0 {
		point = len(text) - 1
	}
	word, ok = Pack(coefficient, len(text)-1-point)
	return word, ok && len(text) > 0
}

func cutSign(text []byte) (negative bool, rest []byte) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

func prefixedBase(text []byte) int {
	if len(text) >= 2 && text[0] == '0' {
		switch text[1] {
		case 'x', 'X':
			return 16
		case 'o', 'O':
			return 8
		case 'b', 'B':
			return 2
		}
	}
	return 10
}

// scanDigits appends the digits that text starts with to dst. An underscore may stand between two.
func scanDigits(dst, text []byte, base int) (digits, rest []byte) {
	for i, c := range text {
		switch {
		case isDigit(c, base):
			dst = append(dst, c)
		case c != '_' || i == 0 || i+1 == len(text) || !isDigit(text[i+1], base):
			return dst, text[i:]
		}
	}
	return dst, nil
}

func isDigit(c byte, base int) bool {
	const lowerCase = 0x20
	return int(c-'0') < min(base, 10) || int(c|lowerCase-'a') < base-10
}

func parseInBase(negative bool, text []byte, base int) (Value, error) {
	digits, rest := scanDigits(nil, bytes.TrimPrefix(text, []byte("_")), base)
	if len(digits) == 0 || len(rest) > 0 {
		return Value{}, strconv.ErrSyntax
	}
	digits = bytes.TrimLeft(digits, "0")
	if float64(len(digits)-1)*math.Log10(float64(base)) > maxIntegerDigits {
		return Value{}, errOverflow
	}
	n, _ := new(big.Int).SetString("0"+string(digits), base)
	if negative {
		n.Neg(n)
	}
	return FromBig(n, 0)
}

func parseDecimal(negative bool, text []byte) (Value, error) {
	var buffer [64]byte
	digits, rest := scanDigits(buffer[:0], text, 10)
	whole := len(digits)
	if len(rest) > 0 && rest[0] == '.' {
		digits, rest = scanDigits(digits, rest[1:], 10)
	}
	if len(digits) == 0 {
		return Value{}, strconv.ErrSyntax
	}
	exponent, err := parseExponent(rest)
	if err != nil {
		return Value{}, err
	}
	return fromCheckedDigits(negative, digits, len(digits)-whole-exponent)
}

// parseExponent reads all that follows the digits, which may be nothing.
func parseExponent(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	var buffer [16]byte
	negative, rest := cutSign(text[1:])
	digits, rest := scanDigits(buffer[:0], rest, 10)
	if text[0] != 'e' && text[0] != 'E' || len(digits) == 0 {
		return 0, strconv.ErrSyntax
	}
	exponent, err := strconv.Atoi(string(digits))
	switch {
	case err != nil || exponent > math.MaxInt32/2:
		return 0, errOverflow
	case len(rest) > 0:
		return 0, strconv.ErrSyntax
	case negative:
		return -exponent, nil
	}
	return exponent, nil
}

// fromCheckedDigits is fromDigits, but refuses a value past the limits before it is built.
func fromCheckedDigits(negative bool, digits []byte, scale int) (Value, error) {
	significant := len(bytes.TrimLeft(digits, "0"))
	if scale > maxScale || significant > 0 && significant-scale > maxIntegerDigits {
		return Value{}, errOverflow
	}
	return fromDigits(negative, digits, scale), nil
}
