package infer

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

var (
	plainNumber     = regexp.MustCompile(`^-?(0|[1-9]\d*)([.,]\d+)?([eE][-+]?\d+)?$|^-?\.\d+$`)
	decoratedNumber = regexp.MustCompile(`^[-−(]?\p{Sc}? ?(\d{1,3}([,.\x{a0}\x{202f} ]\d{3})+|\d+)([.,]\d+)?([-)]| ?[%\p{Sc}]| \pL{1,3})?$`)
	dateLike        = regexp.MustCompile(`^(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})|\d\d?[- ]\pL{3,9}[- ]\d{4}|\pL{3,9} \d\d?, \d{4})([ T]\d\d?:.*)?$`)
	zoned           = regexp.MustCompile(`:\d\d(\.\d+)? ?(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)$`)
)

// maxExactDigits is how many a number may have before it is taken to be a float's.
const maxExactDigits = 15

func numberKind(text []byte) vector.Kind {
	_, err := strconv.ParseInt(string(text), 10, 64)
	switch {
	case err == nil:
		return vector.Int8
	case bytes.ContainsAny(text, "eE") || bytes.ContainsAny(text, ".,") && len(bytes.TrimLeft(text, "-0.,")) > maxExactDigits+1:
		return vector.Float8
	}
	return vector.Numeric
}

func timeKind(text []byte) vector.Kind {
	if !dateLike.Match(text) {
		return vector.Text
	}
	for _, order := range []string{record.MonthFirst, record.DayFirst} {
		switch _, err := (record.Spelling{Zone: datetime.UTC, DateOrder: order}).Parser(vector.Timestamp.Type())(nil, text); {
		case err != nil:
		case zoned.Match(text):
			return vector.TimestampTZ
		case bytes.IndexByte(text, ':') >= 0:
			return vector.Timestamp
		default:
			return vector.Date
		}
	}
	return vector.Text
}

// kindOf returns that of a text. Only dates are looked for in one that was marked as a string.
func kindOf(text []byte, bare bool) vector.Kind {
	switch {
	case len(text) > 64:
		return vector.Text
	case !bare:
	case plainNumber.Match(text):
		return numberKind(text)
	case bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false")):
		return vector.Bool
	}
	return timeKind(text)
}

func isSpecialFloat(text []byte) bool {
	return slices.Contains([]string{"NaN", "nan", "inf", "-inf", "Inf", "-Inf", "Infinity", "-Infinity"}, string(text))
}

func (c *column) addText(text []byte, bare bool) {
	text = bytes.TrimSpace(text)
	kind := vector.Text
	if c.odd < 100 || c.typed > 0 { // or else it is plainly text
		kind = kindOf(text, bare)
	}
	switch {
	case isSpecialFloat(text):
		kind = vector.Numeric
	case kind == vector.Text:
		c.nearMiss = c.nearMiss || c.odd < 100 && bare && !bytes.HasPrefix(text, []byte("0")) && decoratedNumber.Match(text)
	case kind == vector.Numeric || kind == vector.Float8:
		_, fraction, hasComma := bytes.Cut(text, []byte(","))
		c.commas, c.points = c.commas+bytes.Count(text, []byte(",")), c.points+bytes.Count(text, []byte("."))
		if hasComma {
			c.oddity, c.evidentlyDecimal = text, c.evidentlyDecimal || len(fraction) != 3
		}
	default:
		if date, ok := record.CutDate(text); ok && date.Order() == "" {
			c.ambiguous = text
		} else if ok {
			c.orders[date.Order()] = true
		}
	}
	c.add(kind, text)
}

// ladders are the kinds of which each reads the values of those before it.
var ladders = [][]vector.Kind{{vector.Int8, vector.Numeric, vector.Float8}, {vector.Date, vector.Timestamp, vector.TimestampTZ}}

func (c *column) add(kind vector.Kind, text []byte) {
	if kind != vector.Text {
		c.typed++
	} else if c.odd++; c.odd == 1 {
		c.oddity = text
	}
	if c.kind == vector.Unknown || c.kind == kind {
		c.kind = kind
		return
	}
	for _, ladder := range ladders {
		if had, has := slices.Index(ladder, c.kind), slices.Index(ladder, kind); had >= 0 && has >= 0 {
			c.kind = ladder[max(had, has)]
			return
		}
	}
	if c.kind = vector.Text; c.oddity == nil {
		c.oddity = text
	}
}
