package file

import (
	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

type sink struct {
	staging
	columns     []vector.Column
	zone        *datetime.Zone
	json        bool
	partitionBy []int

	writers []*writer
}

// NewSink checks the options, and touches no file. The token tells the sink's hidden files from those of any other.
func (a Access) NewSink(given spec.Spec) (exec.Sink, error) {
	if given.Updating {
		return nil, spec.ErrUpdating("a file sink").
			WithHint("Group by a window over a stream's event time, or keep the result in a materialized view and COPY it.")
	}
	s := &sink{staging: staging{access: a, prefix: "." + given.Token + "-"}, columns: given.Columns, zone: given.Zone, json: isJSON(given.Options)}
	err := option.Apply(given.Options, map[string]option.Setter{"path": s.setPath, "format": checkFormat, "partition_by": given.ColumnList(&s.partitionBy)})
	if err != nil {
		return nil, err
	}
	if s.dir == "" {
		return nil, option.Missing("path").WithHint("Name a directory, such as path = 'out'.")
	}
	return s, given.CheckNames()
}

func (s *sink) setPath(o option.Option) *sqlerr.Error {
	if s.dir = o.Value; s.dir == "-" {
		return sqlerr.Unsupported("a sink to standard output")
	}
	return s.access.check(s.dir)
}

func (s *sink) NewWriter() (exec.SinkWriter, error) {
	w := &writer{staging: &s.staging, partitioner: newPartitioner(s.columns, s.partitionBy, s.zone), parts: map[string]*part{}}
	if s.json {
		w.extension, w.appendRow = ".jsonl", jsonl.NewWriter(s.columns, s.zone).AppendRow
	} else {
		asCSV := pgcopy.NewWriter(pgcopy.CSVWithHeader(), s.columns, s.zone)
		w.extension, w.appendRow, w.header = ".csv", asCSV.AppendRow, asCSV.AppendHeader(nil)
		w.survey = asCSV.Survey
	}
	s.writers = append(s.writers, w)
	return w, errWrite(s.dir, s.access.makeDir(s.dir))
}

func (s *sink) Stage() ([]byte, error) {
	var paths []string
	syncs := newSyncs()
	for _, w := range s.writers {
		paths = append(paths, w.finish(syncs)...)
	}
	if err := syncs.Wait(); err != nil {
		return nil, err
	}
	return s.stage(paths)
}
