// Package file is the source that reads CSV files. Each file is a partition, and offsets count its bytes.
package file

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/csv"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

type headerRule uint8

const (
	detectHeader headerRule = iota
	withHeader
	noHeader
)

type source struct {
	access  Access
	path    string
	header  headerRule
	dialect csv.Dialect
	columns []vector.Column
	needed  []int
	zone    *datetime.Zone
}

// NewSource checks the options, and touches no file.
func NewSource(options []option.Option, columns []vector.Column, needed []int, zone *datetime.Zone, access Access) (exec.Source, error) {
	s := &source{access: access, dialect: csv.CSV(), columns: columns, needed: needed, zone: zone}
	s.dialect.WholeQuotes, s.dialect.SkipBlankLines = true, true
	err := option.Apply(options, map[string]option.Setter{
		"path":      s.setPath,
		"format":    choice("csv", "json", "parquet", "avro"),
		"header":    s.setHeader,
		"delimiter": s.setDelimiter,
		"null":      option.String(&s.dialect.Null),
		"follow":    refuseFollow,
		"on_error":  choice("stop", "skip"),
	})
	if err != nil {
		return nil, err
	}
	if s.path == "" {
		return nil, sqlerr.New(pgerrcode.InvalidParameterValue, `option "path" is required`).
			WithHint("Name a file, a directory or a pattern, such as path = 'logs/*.csv'.")
	}
	if err := s.dialect.Check(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *source) Partitions() ([]exec.Partition, error) { return s.access.list(s.path) }

func (s *source) NewReader() exec.SourceReader {
	return &reader{
		source:  s,
		decoder: csv.NewDecoder(s.dialect, s.columns, s.needed, s.zone),
		files:   make(map[string]*openFile),
	}
}

func (s *source) setPath(o option.Option) *sqlerr.Error {
	switch s.path = o.Value; {
	case s.path == "-":
		return sqlerr.Unsupported("reading standard input")
	case strings.Contains(s.path, "**"):
		return sqlerr.Unsupported(`"**" in a path`).WithHint("Write one * for each level of directories.")
	}
	if _, err := s.access.resolve(s.path); err != nil && s.path != "" {
		return sqlerr.From(err)
	}
	return nil
}

func (s *source) setHeader(o option.Option) *sqlerr.Error {
	present, err := o.Bool()
	if s.header = noHeader; present {
		s.header = withHeader
	}
	return err
}

func (s *source) setDelimiter(o option.Option) *sqlerr.Error {
	if o.Value == `\t` {
		o.Value = "\t"
	}
	return option.Byte(&s.dialect.Delimiter)(o)
}

func choice(built string, planned ...string) option.Setter {
	return func(o option.Option) *sqlerr.Error { return o.Choose([]string{built}, planned) }
}

func refuseFollow(o option.Option) *sqlerr.Error {
	follow, err := o.Bool()
	if follow {
		return option.Unsupported(o)
	}
	return err
}
