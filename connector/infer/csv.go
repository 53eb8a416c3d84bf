package infer

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/streamsql/streamsql/connector/csv"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// AddCSV takes whole records from the start of a file, whose delimiter is one of those given.
func (g *Guess) AddCSV(sample []byte, delimiters []byte) {
	d, width := chooseDialect(sample, delimiters)
	records := cut(d, sample, len(sample))
	for i, fields := range records[:min(len(records), csv.HeadRecords)] {
		if len(fields) == width && !csv.IsTitle(fields, width) {
			records = records[i:]
			break
		}
	}
	records = slices.DeleteFunc(records, func(fields []string) bool { return len(fields) != width })
	if len(records) == 0 {
		return
	}
	names, hasHeader := csv.HeaderNames(make([]string, width)), isHeader(records)
	if hasHeader {
		names = csv.HeaderNames(records[0])
		for last := width - 1; last > 0 && isEmptyColumn(records, last); last-- {
			names = names[:last]
		}
		records = records[1:]
	}
	if g.options == nil {
		g.options = []option.Option{{Name: "delimiter", Value: string(d.Delimiter)}, {Name: "header", Value: strconv.FormatBool(hasHeader)}}
	}
	for i, name := range names {
		c := g.column(name)
		for _, fields := range records {
			if fields[i] != "" {
				c.addText([]byte(fields[i]), true)
			}
		}
	}
	g.noteTotal(records)
}

// cut returns at most so many records that are not blank. It stops at bad encoding, which the reading will report.
func cut(d csv.Dialect, sample []byte, most int) (records [][]string) {
	for len(sample) > 0 && len(records) < most {
		line := sample[:d.RecordEnd(sample, 0)]
		if sample = sample[len(line):]; len(records) == 0 && form.CheckEncoding(line) != nil {
			line = bytes.ToValidUTF8(bytes.ReplaceAll(line, []byte{0}, nil), nil)
		}
		fields, err := d.LooseFields(line)
		if err == nil && strings.Join(fields, "") != "" {
			records = append(records, fields)
		}
	}
	return records
}

// chooseDialect takes the delimiter that cuts most records into the same number of fields, if that is over one.
func chooseDialect(sample []byte, delimiters []byte) (best csv.Dialect, width int) {
	const judged = 50
	best, width = csv.CSV(), 1
	best.Delimiter = delimiters[0]
	d, most := best, 0
	for _, d.Delimiter = range delimiters {
		records, counts := cut(d, sample, judged), map[int]int{}
		for _, fields := range records {
			counts[len(fields)]++
		}
		for _, fields := range records {
			// Titles aside, a delimiter that the first line lacks is a part of the values.
			n := len(fields)
			if n > 1 && counts[n] > most && 2*counts[n] >= len(records) && (len(records[0]) > 1 || n > 2) {
				best, width, most = d, n, counts[n]
			}
		}
	}
	return best, width
}

// isHeader takes the first record for one, unless it has numbers or dates, and has them wherever the next has.
func isHeader(records [][]string) bool {
	typed := func(field string) bool { return kindOf([]byte(field), true) != vector.Text }
	for i, field := range records[0] {
		if field != "" && !typed(field) && len(records) > 1 && typed(records[1][i]) {
			return true
		}
	}
	return !slices.ContainsFunc(records[0], typed)
}

func isEmptyColumn(records [][]string, field int) bool {
	return !slices.ContainsFunc(records, func(fields []string) bool { return fields[field] != "" })
}

func (g *Guess) noteTotal(records [][]string) {
	if last := len(records) - 1; last > 0 && slices.Contains([]string{"total", "totals", "grand total", "sum"}, strings.ToLower(records[last][0])) {
		g.notices = append(g.notices, sqlerr.Notice("the last row starts with %q, and is read as data", records[last][0]).
			WithHint("If it is a total, remove it or filter it out."))
	}
}
