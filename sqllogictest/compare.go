package sqllogictest

import (
	"crypto/md5"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const hashMarker = " values hashing to "

// A table is a query's result, in text forms. A NULL is nil.
type table struct {
	columns []string
	rows    [][][]byte
}

// A mismatch is a result that came without an error, but is not the expected one.
type mismatch struct{ got, want []string }

func (m *mismatch) Error() string {
	return "want:\n" + excerpt(m.want) + "got:\n" + excerpt(m.got)
}

func excerpt(lines []string) string {
	const most = 40
	var text strings.Builder
	for _, line := range lines[:min(len(lines), most)] {
		text.WriteString("    " + line + "\n")
	}
	if len(lines) > most {
		fmt.Fprintf(&text, "    (and %d more lines)\n", len(lines)-most)
	}
	return text.String()
}

func compare(got, want []string) error {
	if !slices.Equal(got, want) {
		return &mismatch{got, want}
	}
	return nil
}

// A checker judges the results of one script's queries.
type checker struct {
	classic bool
	labels  map[string]string // the hash of the first result under each label
}

func (c *checker) check(r *record, result table) error {
	if len(result.columns) != len(r.types) {
		return fmt.Errorf("got %d columns, want %d", len(result.columns), len(r.types))
	}
	got, want := c.lines(result, r.types, r.sort), r.want
	if !c.classic && r.sort != noSort {
		want = slices.Sorted(slices.Values(want))
	}
	shown := got
	if c.classic && len(want) == 1 && strings.Contains(want[0], hashMarker) {
		shown = []string{hash(got)}
	}
	if err := compare(shown, want); err != nil {
		return err
	}
	return c.checkLabel(r.label, got)
}

func (c *checker) checkLabel(label string, lines []string) error {
	if label == "" {
		return nil
	}
	sum := hash(lines)
	if first, seen := c.labels[label]; seen && first != sum {
		return fmt.Errorf("the result differs from the first one labelled %s", label)
	}
	c.labels[label] = sum
	return nil
}

// lines writes a result as the script would.
func (c *checker) lines(result table, types string, mode sortMode) []string {
	rows := make([][]string, len(result.rows))
	for i, row := range result.rows {
		rows[i] = make([]string, len(row))
		for j, value := range row {
			rows[i][j] = c.format(value, types[j])
		}
		if !c.classic && mode != valueSort {
			rows[i] = []string{strings.Join(rows[i], " ")}
		}
	}
	if mode == rowSort {
		slices.SortFunc(rows, slices.Compare)
	}
	lines := slices.Concat(rows...)
	if mode == valueSort {
		slices.Sort(lines)
	}
	return lines
}

func (c *checker) format(value []byte, letter byte) string {
	switch {
	case value == nil:
		return "NULL"
	case c.classic && letter == 'I':
		if n, err := strconv.ParseInt(string(value), 10, 64); err == nil {
			return strconv.FormatInt(n, 10)
		}
		if whole := math.Trunc(number(value)); whole != 0 {
			return strconv.FormatFloat(whole, 'f', 0, 64)
		}
		return "0" // never -0
	case c.classic && letter == 'R':
		return strconv.FormatFloat(number(value), 'f', 3, 64)
	case len(value) == 0:
		return "(empty)"
	case c.classic:
		return printable(value)
	}
	return string(value)
}

// number reads a value as SQLite would: true is 1, and other text is 0.
func number(value []byte) float64 {
	if string(value) == "t" {
		return 1
	}
	f, _ := strconv.ParseFloat(string(value), 64)
	return f
}

func printable(value []byte) string {
	text := slices.Clone(value)
	for i, b := range text {
		if b < ' ' || b > '~' {
			text[i] = '@'
		}
	}
	return string(text)
}

func hash(values []string) string {
	var text []byte
	for _, value := range values {
		text = append(append(text, value...), '\n')
	}
	return fmt.Sprintf("%d%s%x", len(values), hashMarker, md5.Sum(text))
}
