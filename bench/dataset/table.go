package dataset

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A folder is a set that is being written. Errors wait until it is closed.
type folder struct {
	dir     string
	format  Format
	closers []func() error
	err     error
}

func (f *folder) table(name string, files int, columns string) *table {
	t := &table{format: f.format, columns: strings.Fields(columns)}
	f.err = errors.Join(f.err, os.MkdirAll(filepath.Join(f.dir, name), 0o755))
	for i := range files {
		file, err := os.Create(filepath.Join(f.dir, name, f.format.fileName(i)))
		f.err = errors.Join(f.err, err)
		w := bufio.NewWriterSize(file, 1<<20)
		t.files = append(t.files, w)
		// Without the sync, writing back would go on during the first measurements.
		f.closers = append(f.closers, w.Flush, file.Sync, file.Close)
	}
	return t
}

func (f *folder) close() error {
	for _, finish := range f.closers {
		f.err = errors.Join(f.err, finish())
	}
	return f.err
}

// A literal is a value that neither format quotes.
type literal string

// A table deals its rows in turn to its files.
type table struct {
	format  Format
	columns []string
	files   []*bufio.Writer
	rows    int
}

// withHeader starts a table of one CSV file with its columns' names.
func (t *table) withHeader() *table {
	if t.format == CSV {
		fmt.Fprintln(t.files[0], strings.Join(t.columns, ","))
	}
	return t
}

// write takes ints, literals, printable strings, and nil for NULL.
func (t *table) write(row ...any) {
	file := t.files[t.rows%len(t.files)]
	t.rows++
	line := file.AvailableBuffer()
	if t.format == JSON {
		line = append(line, '{')
	}
	for i, value := range row {
		if t.format == JSON {
			line = append(append(append(line, '"'), t.columns[i]...), `":`...)
		}
		line = append(t.appendValue(line, value), ',')
	}
	if line = line[:len(line)-1]; t.format == JSON {
		line = append(line, '}')
	}
	_, _ = file.Write(append(line, '\n')) // Flush repeats the error
}

func (t *table) appendValue(line []byte, value any) []byte {
	switch v := value.(type) {
	case int:
		return strconv.AppendInt(line, int64(v), 10)
	case literal:
		return append(line, v...)
	case string:
		switch {
		case t.format == JSON:
			return appendQuoted(line, v, `\"`)
		case strings.Contains(v, ",") || strings.Contains(v, `"`):
			return appendQuoted(line, v, `""`)
		}
		return append(line, v...)
	}
	if t.format == JSON {
		return append(line, "null"...)
	}
	return line
}

// appendQuoted escapes quotes alone: no generated text has a backslash or a control character.
func appendQuoted(line []byte, text, escapedQuote string) []byte {
	return append(append(append(line, '"'), strings.ReplaceAll(text, `"`, escapedQuote)...), '"')
}
