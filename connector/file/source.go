// Package file reads and writes files of CSV or JSON Lines.
//
// To the source, each file is a partition, and offsets count its bytes. The sink writes hidden files,
// and renames them once a checkpoint has named them.
package file

import (
	"context"
	"strings"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/datetime"
)

// stride stays in a core's cache while it is decoded and processed.
const stride = 256 << 10

type source struct {
	access Access
	path   string
	format format
	zone   *datetime.Zone
}

// NewSource checks the options, and touches no file.
func (a Access) NewSource(given spec.Spec) (exec.Source, error) {
	options, columns := given.Options, given.Columns
	asCSV := newCSVFormat(columns)
	s := &source{access: a, format: asCSV, zone: given.Zone}
	setters := map[string]option.Setter{
		"path":   s.setPath,
		"format": checkFormat,
		"follow": refuseFollow,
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
		return nil, option.Missing("path").
			WithHint("Name a file, a directory or a pattern, such as path = 'logs/*.csv'.")
	}
	if err := asCSV.Check(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *source) List(context.Context) (exec.Listing, error) {
	files, err := s.access.list(s.path)
	return exec.Listing{Partitions: files, Stride: stride}, err
}

// Wait is never needed, as the first listing is the last.
func (s *source) Wait(ctx context.Context) { <-ctx.Done() }

func (s *source) Close() error { return nil }

func (s *source) NewReader(needed []int) exec.SourceReader {
	return &reader{
		source:  s,
		decoder: s.format.newDecoder(needed, s.zone),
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
