// Package file reads and writes files of CSV or JSON Lines.
//
// To the source, each file is a partition, and offsets count its bytes. The sink writes hidden files,
// and renames them once a checkpoint has named them.
package file

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

type source struct {
	access Access
	path   string
	format format
	needed []int
	zone   *datetime.Zone
}

// NewSource checks the options, and touches no file.
func NewSource(options []option.Option, columns []vector.Column, needed []int, zone *datetime.Zone, access Access) (exec.Source, error) {
	asCSV := newCSVFormat(columns)
	s := &source{access: access, format: asCSV, needed: needed, zone: zone}
	setters := map[string]option.Setter{
		"path":     s.setPath,
		"format":   checkFormat,
		"follow":   refuseFollow,
		"on_error": func(o option.Option) *sqlerr.Error { return o.Choose([]string{"stop"}, []string{"skip"}) },
	}
	for name, set := range asCSV.setters() {
		if isJSON(options) {
			set = refuseOutsideCSV
		}
		setters[name] = set
	}
	if isJSON(options) {
		s.format = jsonFormat{columns: columns}
	}
	if err := option.Apply(options, setters); err != nil {
		return nil, err
	}
	if s.path == "" {
		return nil, sqlerr.New(pgerrcode.InvalidParameterValue, `option "path" is required`).
			WithHint("Name a file, a directory or a pattern, such as path = 'logs/*.csv'.")
	}
	if err := asCSV.Check(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *source) Partitions() ([]exec.Partition, error) { return s.access.list(s.path) }

func (s *source) NewReader() exec.SourceReader {
	return &reader{
		source:  s,
		decoder: s.format.newDecoder(s.needed, s.zone),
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
	return s.access.check(s.path)
}

func refuseFollow(o option.Option) *sqlerr.Error {
	follow, err := o.Bool()
	if follow {
		return option.Unsupported(o)
	}
	return err
}
