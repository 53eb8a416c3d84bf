package record

import (
	"bytes"
	"math"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// The orders of a date whose year comes last.
const (
	DayFirst   = "dmy"
	MonthFirst = "mdy"
)

// A Spelling is how a source writes times and numbers. Unlike COPY, a source takes a count since 1970 for a time,
// and does not guess what 01/02/2024 means.
type Spelling struct {
	Zone      *datetime.Zone
	DateOrder string // empty if each date must show it
	EpochUnit string // empty if each number's length must show it
	Decimal   string // the decimal mark, if it is not a point
}

var nanosPerUnit = map[string]int64{"seconds": 1e9, "milliseconds": 1e6, "microseconds": 1e3, "nanoseconds": 1}

// Setters returns those of its options.
func (s *Spelling) Setters() map[string]option.Setter {
	return map[string]option.Setter{
		"date_order": option.OneOf(&s.DateOrder, DayFirst, MonthFirst),
		"epoch_unit": option.OneOf(&s.EpochUnit, "seconds", "milliseconds", "microseconds", "nanoseconds"),
	}
}

// Parser returns the reader of a type's values, for one goroutine.
func (s Spelling) Parser(t vector.Type) form.Parser {
	if parse := s.own(t); parse != nil {
		return parse
	}
	return form.TextParser(t, s.Zone)
}

// own returns nil for a type that is read as SQL reads it.
func (s Spelling) own(t vector.Type) form.Parser {
	switch {
	case t.Kind.IsTimestamp() || t.Kind == vector.Date:
		return s.timeParser(t)
	case s.Decimal == "," && (t.Kind.IsFloat() || t.Kind == vector.Numeric):
		return commaParser(form.TextParser(t, s.Zone))
	}
	return nil
}

// Accept has the columns read in a spelling.
func (r *Rows) Accept(s Spelling) {
	for i, column := range r.columns {
		if parse := s.own(column.Type); column.Type.Kind == vector.Timestamp {
			r.parsers[i] = form.TimestampColumnParser(column.Type, parse)
		} else if parse != nil {
			r.parsers[i] = form.EachRow(parse)
		}
	}
}

func commaParser(parse form.Parser) form.Parser {
	var pointed []byte
	return func(dst *vector.Vector, text []byte) (int64, error) {
		if bytes.IndexByte(text, '.') >= 0 {
			return 0, sqlerr.New(pgerrcode.InvalidTextRepresentation, "number %.50q has a point, but the decimal mark is a comma", text).
				WithHint("Save the file with no marks between thousands.")
		}
		pointed = append(pointed[:0], text...)
		if comma := bytes.IndexByte(pointed, ','); comma >= 0 {
			pointed[comma] = '.'
		}
		return parse(dst, pointed)
	}
}

func (s Spelling) timeParser(t vector.Type) form.Parser {
	parse, fromEpoch, iso := form.TextParser(t, s.Zone), s.epochReader(t), []byte(nil)
	return func(dst *vector.Vector, text []byte) (int64, error) {
		if len(text) > 4 && text[4] == '-' && isDigit(text[1]) && isDigit(text[2]) {
			return parse(dst, text)
		}
		text = bytes.TrimSpace(text)
		if whole, billionths, ok := cutNumber(text); ok && (s.EpochUnit != "" || len(text) != len("20060102")) {
			return fromEpoch(whole, billionths)
		}
		date, ok := CutDate(text)
		if !ok {
			return parse(dst, text)
		}
		switch order := date.Order(); {
		case s.DateOrder == DayFirst || s.DateOrder == "" && order == DayFirst:
			date.first, date.second = date.second, date.first
		case s.DateOrder == "" && order == "" && (date.first != date.second || date.short):
			return 0, sqlerr.New(pgerrcode.InvalidDatetimeFormat, "date %.50q is ambiguous", text).
				WithHint("Set date_order = 'dmy' if the day comes first, or 'mdy' if the month does.")
		}
		iso = date.appendISO(iso[:0])
		word, err := parse(dst, iso)
		if err != nil {
			return 0, sqlerr.New(sqlerr.From(err).Code, "invalid input for type %s: %.50q", t.Kind, text).WithDetail("It was read as %s.", iso)
		}
		return word, nil
	}
}

// EpochReader returns what makes a date or timestamp of a count since 1970.
func (s Spelling) EpochReader(t vector.Type) func(n int64) (int64, error) {
	read := s.epochReader(t)
	return func(n int64) (int64, error) { return read(n, 0) }
}

func (s Spelling) epochReader(t vector.Type) func(whole, billionths int64) (int64, error) {
	given := nanosPerUnit[s.EpochUnit]
	return func(whole, billionths int64) (int64, error) {
		unit := given
		if unit == 0 {
			if unit = evidentUnit(whole); unit == 0 {
				return 0, sqlerr.New(pgerrcode.InvalidDatetimeFormat, "the unit of the time %d is not evident", whole).
					WithHint("If it counts from 1970, set epoch_unit = 'seconds', 'milliseconds' or 'microseconds'. If it is a spreadsheet's day, format the cell as a date.")
			}
		}
		micros := whole / 1000
		if scale := unit / 1000; scale > 0 {
			micros = min(max(whole, math.MinInt64/2/scale), math.MaxInt64/scale-1)*scale + billionths*scale/1e9
		}
		switch instant := micros + datetime.UnixEpoch; {
		case !datetime.InRange(instant) || micros > math.MaxInt64-2*unit:
			return 0, sqlerr.New(pgerrcode.DatetimeFieldOverflow, "timestamp out of range: %d", whole)
		case t.Kind == vector.Date:
			return datetime.TimestampToDate(instant, s.Zone), nil
		case t.Modified:
			micros = datetime.RoundMicros(instant, int(t.Precision))
		default:
			micros = instant
		}
		if t.Kind == vector.Timestamp {
			return s.Zone.Local(micros)
		}
		return micros, nil
	}
}

// evidentUnit returns the nanoseconds of the one unit that puts a count between 2001 and 2286, or zero.
func evidentUnit(n int64) int64 {
	for unit := int64(1e9); unit > 0; unit, n = unit/1000, n/1000 {
		if n >= 1e9 && n < 1e10 {
			return unit
		}
	}
	return 0
}

func isDigit(c byte) bool { return c-'0' < 10 }

// cutDigits reads at most 19, so that n fits.
func cutDigits(text []byte) (n uint64, digits int, rest []byte) {
	for ; digits < min(len(text), 19) && isDigit(text[digits]); digits++ {
		n = 10*n + uint64(text[digits]-'0')
	}
	return n, digits, text[digits:]
}

// cutNumber reads digits, with an optional sign and fraction.
func cutNumber(text []byte) (whole, billionths int64, ok bool) {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	n, digits, rest := cutDigits(text)
	if digits == 0 || n > math.MaxInt64 {
		return 0, 0, false
	}
	if len(rest) > 0 && rest[0] == '.' {
		rest = rest[1:]
		for place := int64(1e8); len(rest) > 0 && isDigit(rest[0]); place, rest = place/10, rest[1:] {
			billionths += place * int64(rest[0]-'0')
		}
	}
	if negative {
		return -int64(n), -billionths, len(rest) == 0
	}
	return int64(n), billionths, len(rest) == 0
}

// A Date is three numbers of which the last is the year, and what follows them.
type Date struct {
	first, second, year uint64
	dotted, short       bool
	rest                []byte
}

// CutDate reads a text that starts as 1/2/2024, 01-02-24 or 1.2.2024 do.
func CutDate(text []byte) (d Date, ok bool) {
	var digits [3]int
	if d.first, digits[0], text = cutDigits(text); len(text) == 0 || text[0] != '/' && text[0] != '-' && text[0] != '.' {
		return d, false
	}
	separator := text[0]
	if d.second, digits[1], text = cutDigits(text[1:]); len(text) == 0 || text[0] != separator {
		return d, false
	}
	d.year, digits[2], d.rest = cutDigits(text[1:])
	if d.dotted, d.short = separator == '.', digits[2] == 2; d.short {
		d.year = 1970 + (d.year+30)%100
	}
	return d, digits[0] > 0 && digits[0] <= 2 && digits[1] > 0 && digits[1] <= 2 && (d.short || digits[2] == 4)
}

// Order returns the one that the date must have, if there is one. With a short year, the first number may be that.
func (d Date) Order() string {
	switch {
	case d.dotted || d.first > 12 && !d.short:
		return DayFirst
	case d.second > 12:
		return MonthFirst
	}
	return ""
}

// appendISO takes the first number for the month.
func (d Date) appendISO(dst []byte) []byte {
	dst = strconv.AppendUint(dst, d.year, 10)
	for _, n := range [...]uint64{d.first, d.second} {
		dst = append(dst, '-', byte('0'+n/10), byte('0'+n%10))
	}
	return append(dst, d.rest...)
}
