// Package dataset writes the benchmarks' input files. The same seed gives the same bytes.
package dataset

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

// A Format is named as SQL names it.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	JSON Format = "json" // JSON Lines
	// Parquet is not written here, but by DuckDB, and only of the trips.
	Parquet Format = "parquet"
)

// Formats lists those that are written here.
var Formats = []Format{CSV, JSON}

// A Kind is a set of tables, and how to fill them.
type Kind struct {
	Name string
	fill func(out *folder, size int, seed uint64)
}

// A Set is one kind of data on disk. A table's files are in Dir/Format/table.
type Set struct {
	Dir    string
	Format Format
}

// File returns the path of one of a table's files.
func (s Set) File(table string, n int) string {
	return filepath.Join(s.Dir, string(s.Format), table, s.Format.fileName(n))
}

func (f Format) fileName(n int) string { return fmt.Sprintf("%d.%s", n, f) }

// Make writes a set under root, unless it is there already.
func (k Kind) Make(root string, format Format, size int, seed uint64) (Set, error) {
	set := Set{filepath.Join(root, fmt.Sprintf("%s-%d-seed%d", k.Name, size, seed)), format}
	whole := filepath.Join(set.Dir, string(format))
	if _, err := os.Stat(whole); err == nil {
		return set, nil
	}
	log.Print("writing ", whole)
	out := &folder{dir: whole + ".partial", format: format}
	k.fill(out, size, seed)
	if err := out.close(); err != nil {
		return set, errors.Join(err, os.RemoveAll(out.dir))
	}
	return set, os.Rename(out.dir, whole)
}
