package sqllogictest

import (
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Script is the records of one file that apply to one engine.
type Script struct {
	Path    string
	classic bool
	records []*record
}

type sortMode string

const (
	noSort    sortMode = "nosort"
	rowSort   sortMode = "rowsort"
	valueSort sortMode = "valuesort"
)

type record struct {
	line int // of the word "statement" or "query"
	sql  string

	fails bool
	code  string // the SQLSTATE that it must fail with; empty for any

	types string // a letter for each column; empty for a statement
	sort  sortMode
	label string
	want  []string
}

func (r *record) isQuery() bool { return r.types != "" }

// Find lists the scripts in a folder and below it, leaving out testdata as Go does. A file stands for itself.
func Find(root string) ([]string, error) {
	var paths []string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "testdata" && path != root:
			return fs.SkipDir
		case !entry.IsDir() && (path == root || extension(path) == ".slt" || extension(path) == ".test"):
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}

func unzippedName(path string) string { return strings.TrimSuffix(path, ".gz") }

func extension(path string) string { return filepath.Ext(unzippedName(path)) }

// Load reads a script. engine is the name that skipif and onlyif are compared with.
func Load(path, engine string) (*Script, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	script := &Script{Path: path, classic: extension(path) != ".slt"}
	lines := strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
	skip := false
	for i := 0; i < len(lines); i++ {
		directive, _, _ := strings.Cut(lines[i], "#")
		words := strings.Fields(directive)
		switch {
		case len(words) == 0 || words[0] == "hash-threshold": // an expected result shows whether it is hashed
		case len(words) == 2 && (words[0] == "skipif" || words[0] == "onlyif"):
			skip = skip || (words[1] == engine) == (words[0] == "skipif")
		case words[0] == "halt":
			if !skip {
				return script, nil
			}
			skip = false
		default:
			body := paragraph(lines[i+1:])
			r, err := parseRecord(words, body)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
			}
			if r.line = i + 1; !skip {
				script.records = append(script.records, r)
			}
			i, skip = i+len(body), false
		}
	}
	return script, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if path == unzippedName(path) {
		return io.ReadAll(file)
	}
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return io.ReadAll(unzipped)
}

// paragraph returns the lines before the first blank one.
func paragraph(lines []string) []string {
	if end := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" }); end >= 0 {
		return lines[:end]
	}
	return lines
}

func parseRecord(words, body []string) (*record, error) {
	word := func(i int) string {
		if i < len(words) {
			return words[i]
		}
		return ""
	}
	r := &record{sort: noSort}
	switch {
	case words[0] == "statement" && word(1) == "ok":
	case words[0] == "statement" && word(1) == "error":
		r.fails, r.code = true, word(2)
	case words[0] == "query" && word(1) != "" && strings.Trim(word(1), "IRT") == "":
		r.types, r.label = word(1), word(3)
		if word(2) != "" {
			r.sort = sortMode(word(2))
		}
		if end := slices.Index(body, "----"); end >= 0 {
			body, r.want = body[:end], body[end+1:]
		}
	default:
		return nil, fmt.Errorf("unknown record %q", strings.Join(words, " "))
	}
	if r.sort != noSort && r.sort != rowSort && r.sort != valueSort {
		return nil, fmt.Errorf("unknown sort mode %q", r.sort)
	}
	if r.sql = strings.Join(body, "\n"); r.sql == "" {
		return nil, fmt.Errorf("%s has no SQL", words[0])
	}
	return r, nil
}
