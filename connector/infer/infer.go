// Package infer finds the names and types of columns in samples of text.
//
// A column gets the narrowest type that reads all of its values without loss. Where a few values, or an ambiguity,
// make text of what looks like numbers or dates, a notice says so.
package infer

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A Guess gathers samples. The zero Guess is ready.
type Guess struct {
	columns []*column
	byName  map[string]*column
	options []option.Option
	notices []*sqlerr.Error
}

// A Result is how to read what has been sampled.
type Result struct {
	Columns []vector.Column
	Options []option.Option
	Notices []*sqlerr.Error
}

type column struct {
	name  string
	given vector.Type // by a file's own schema
	kind  vector.Kind // Unknown while all is NULL

	typed, odd int    // how many values look like numbers, dates and so on, and how many do not
	oddity     []byte // the first of those
	nearMiss   bool   // one looks like a number with decorations

	orders           map[string]bool // those that its dates must have
	ambiguous        []byte          // a date that could have either
	commas, points   int             // numbers that have that for a mark
	evidentlyDecimal bool            // a comma is followed by other than three digits
}

func (g *Guess) column(name string) *column {
	if g.byName[name] == nil {
		if g.byName == nil {
			g.byName = map[string]*column{}
		}
		g.byName[name] = &column{name: name, orders: map[string]bool{}}
		g.columns = append(g.columns, g.byName[name])
	}
	return g.byName[name]
}

// AddColumns takes those of a file that has a schema.
func (g *Guess) AddColumns(columns []vector.Column) {
	for _, c := range columns {
		g.column(c.Name).given = c.Type
	}
}

// AddValue takes the text of one, which is nil for NULL.
func (g *Guess) AddValue(name string, text []byte) {
	if c := g.column(name); text != nil {
		c.addText(text, true)
	}
}

var (
	plainNumber     = regexp.MustCompile(`^-?(0|[1-9]\d*)([.,]\d+)?([eE][-+]?\d+)?$|^-?\.\d+$`)
	decoratedNumber = regexp.MustCompile(`^[-−(]?\p{Sc}? ?(\d{1,3}([,.\x{a0}\x{202f} ]\d{3})+|\d+)([.,]\d+)?([-)]| ?[%\p{Sc}]| \pL{1,3})?$`)
	dateLike        = regexp.MustCompile(`^(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})|\d\d?[- ]\pL{3,9}[- ]\d{4}|\pL{3,9} \d\d?, \d{4})([ T]\d\d?:.*)?$`)
	zoned           = regexp.MustCompile(`:\d\d(\.\d+)? ?(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)$`)
	simpleName      = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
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

// Result settles the columns. Like a name in SQL, one that needs no quotes is put in lower case.
func (g *Guess) Result() Result {
	r := Result{Options: g.options, Notices: g.notices}
	order, decimalComma := g.dateOrder(), g.hasDecimalComma()
	if order != "" {
		r.Options = append(r.Options, option.Option{Name: "date_order", Value: order})
	}
	if decimalComma {
		r.Options = append(r.Options, option.Option{Name: "decimal", Value: ","})
	}
	spellings := map[string]int{}
	for _, c := range g.columns {
		spellings[strings.ToLower(c.name)]++
	}
	for _, c := range g.columns {
		name := c.name
		if lower := strings.ToLower(name); simpleName.MatchString(name) && spellings[lower] == 1 {
			name = lower
		}
		t, why := c.settle(order, decimalComma)
		if r.Columns = append(r.Columns, vector.Column{Name: name, Type: t}); why != "" {
			r.Notices = append(r.Notices, sqlerr.Notice("column %q is read as text, because %s", name, why).
				WithHint("To choose, declare the file with CREATE TABLE ... WITH (connector = 'file'), and its options null, date_order or decimal."))
		}
	}
	return r
}

// settle also says why a column is text, if a user might expect otherwise.
func (c *column) settle(order string, decimalComma bool) (_ vector.Type, why string) {
	text := vector.Text.Type()
	switch {
	case c.given.Kind != vector.Unknown:
		return c.given, ""
	case c.kind == vector.Text && (c.typed >= c.odd || c.nearMiss) || c.commas > 0 && c.kind != vector.Text && !decimalComma:
		return text, "it has the value " + strconv.Quote(string(c.oddity[:min(len(c.oddity), 60)]))
	case c.kind == vector.Text || c.kind == vector.Unknown:
		return text, ""
	case c.ambiguous != nil && order == "":
		return text, "the date " + strconv.Quote(string(c.ambiguous)) + " is ambiguous"
	}
	return c.kind.Type(), ""
}

// dateOrder returns the one that some dates must have, if none must have the other.
func (g *Guess) dateOrder() (order string) {
	for _, c := range g.columns {
		for own := range c.orders {
			if c.kind == vector.Text {
				break
			}
			if order != "" && own != order {
				return ""
			}
			order = own
		}
	}
	return order
}

func (g *Guess) hasDecimalComma() (has bool) {
	for _, c := range g.columns {
		if c.kind != vector.Text && c.points > 0 {
			return false
		}
		has = has || c.kind != vector.Text && c.evidentlyDecimal
	}
	return has
}
