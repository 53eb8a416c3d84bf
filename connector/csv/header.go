package csv

import (
	"strconv"
	"strings"
)

// HeadRecords is how many records are searched for a header that is not on the first line.
const HeadRecords = 10

// Delimiters are those that a file is tried with, the likeliest first.
const Delimiters = ",;\t|"

// LooseFields cuts a record that may be a header, with no spaces around its fields and no NULL.
func (d Dialect) LooseFields(line []byte) (texts []string, err error) {
	d.Null, d.WholeQuotes = "\n", false // which no field is
	fields, _, err := d.Fields(line)
	for _, field := range fields {
		texts = append(texts, strings.TrimSpace(string(field)))
	}
	return texts, err
}

// HeaderNames names each field of a header that is empty for its place.
func HeaderNames(fields []string) (names []string) {
	for i, field := range fields {
		if field == "" {
			field = "column" + strconv.Itoa(i+1)
		}
		names = append(names, field)
	}
	return names
}

// IsTitle reports whether a record above a table of some width has too little in it to be a row.
func IsTitle(fields []string, width int) bool {
	filled := 0
	for _, field := range fields {
		if field != "" {
			filled++
		}
	}
	return len(fields) < width || 2*filled <= width && width > 2
}
