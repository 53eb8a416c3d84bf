// Package file reads and writes files of CSV, TSV, JSON, Parquet or Avro, and reads lines of plain text.
//
// To the source, each file is a partition. Offsets count the rows of a Parquet file, and the bytes of any other's
// text: the file itself, or what unpack makes of it. The sink writes hidden files, and renames them once a
// checkpoint has named them.
package file

import (
	"context"
	"maps"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// stride stays in a core's cache while it is decoded and processed.
const stride = 256 << 10

// An origin is where partitions come from: files as they are, files that are followed, or standard input.
type origin interface {
	List(ctx context.Context) (exec.Listing, error)
	Wait(ctx context.Context)
	open(partition string) (*handle, error)
}

type source struct {
	origin
	access   Access
	path     string
	format   format // empty if each file's name or first bytes say
	follow   bool
	columns  []vector.Column
	csv      csvOptions
	spelling record.Spelling

	contents contents
	progress progress
}

// NewSource checks the options, and touches no file.
func (a Access) NewSource(given spec.Spec) (exec.Source, error) { return a.newSource(given) }

func (a Access) newSource(given spec.Spec) (*source, error) {
	s := &source{access: a, columns: given.Columns, spelling: record.Spelling{Zone: given.Zone}, progress: progress{meter: a.Meter}}
	csvSetters := s.csv.setters(&s.spelling)
	setters := map[string]option.Setter{"path": s.setPath, "format": s.format.setter(string(asText)), "follow": option.Flag(&s.follow)}
	maps.Copy(setters, s.spelling.Setters())
	maps.Copy(setters, csvSetters)
	if err := option.Apply(given.Options, setters); err != nil {
		return nil, err
	}
	for _, o := range given.Options {
		if csvSetters[o.Name] != nil && s.format != "" && !s.format.isDelimited() {
			return nil, sqlerr.New(pgerrcode.InvalidParameterValue, "option %q requires format = 'csv'", o.Name).At(o.Pos)
		}
	}
	if s.format == asText && len(s.columns) != 1 {
		return nil, sqlerr.New(pgerrcode.InvalidTableDefinition, "format 'text' needs exactly one column that is not generated").
			WithHint("It takes the whole line. Cut that up in generated columns or in a view.")
	}
	if dialect := s.csv.dialect(asCSV); dialect.Check() != nil {
		return nil, dialect.Check()
	}
	return s, s.chooseOrigin()
}

func (s *source) chooseOrigin() error {
	switch {
	case s.path == "":
		return option.Missing("path").WithHint("Name a file, a directory or a pattern, such as path = 'logs/*.csv'.")
	case s.path == "-":
		s.origin = &piped{source: s}
	case s.follow:
		s.origin = &follower{source: s, byName: map[string]*followed{}, strays: map[uint64]stray{}}
	default:
		s.origin = &settled{source: s}
	}
	return nil
}

func (s *source) setPath(o option.Option) *sqlerr.Error {
	switch s.path = o.Value; {
	case s.path == "-" && s.access.Stdin == nil:
		return sqlerr.New(pgerrcode.FeatureNotSupported, "only streamsql run reads standard input").WithHint(`Send the rows with \copy.`)
	case s.path == "-":
		return nil
	case strings.Contains(s.path, "**"):
		return sqlerr.Unsupported(`"**" in a path`).WithHint("Write one * for each level of directories.")
	}
	return s.access.check(s.path)
}

// Recall implements exec.Recalling.
func (s *source) Recall(partitions []exec.Partition) {
	if f, ok := s.origin.(*follower); ok {
		f.recall(partitions)
	}
}

func (s *source) NewReader(needed []int) exec.SourceReader {
	return &reader{source: s, needed: needed}
}

func (s *source) Close() error {
	s.progress.withdraw()
	s.contents.close()
	return nil
}
