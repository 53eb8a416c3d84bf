// Package infer finds the names and types of columns in samples of text.
//
// A column gets the narrowest type that reads all of its values without loss. Where a few values, or an ambiguity,
// make text of what looks like numbers or dates, a notice says so.
package infer

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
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

var simpleName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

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
