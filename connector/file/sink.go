package file

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/pgcopy"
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

// NewSink checks the options, and touches no file. token tells the sink's hidden files from those of any other.
func NewSink(options []option.Option, columns []vector.Column, zone *datetime.Zone, access Access, token string) (exec.StagingSink, error) {
	s := &sink{staging: staging{access: access, prefix: "." + token + "-"}, columns: columns, zone: zone, json: isJSON(options)}
	err := option.Apply(options, map[string]option.Setter{"path": s.setPath, "format": checkFormat, "partition_by": s.setPartitionBy})
	if err != nil {
		return nil, err
	}
	if s.dir == "" {
		return nil, sqlerr.New(pgerrcode.InvalidParameterValue, `option "path" is required`).WithHint("Name a directory, such as path = 'out'.")
	}
	for i, column := range columns {
		if s.columnNamed(column.Name) != i {
			return nil, sqlerr.New(pgerrcode.DuplicateColumn, "column %q specified more than once", column.Name)
		}
	}
	return s, nil
}

func (s *sink) setPath(o option.Option) *sqlerr.Error {
	if s.dir = o.Value; s.dir == "-" {
		return sqlerr.Unsupported("a sink to standard output")
	}
	return s.access.check(s.dir)
}

func (s *sink) setPartitionBy(o option.Option) *sqlerr.Error {
	for name := range strings.SplitSeq(o.Value, ",") {
		name = strings.TrimSpace(name)
		switch position := s.columnNamed(name); {
		case position < 0:
			var names []string
			for _, column := range s.columns {
				names = append(names, column.Name)
			}
			return sqlerr.New(pgerrcode.UndefinedColumn, "column %q named in partition_by does not exist", name).Suggest(name, names)
		case slices.Contains(s.partitionBy, position):
			return sqlerr.New(pgerrcode.DuplicateColumn, "column %q appears twice in partition_by", name)
		default:
			s.partitionBy = append(s.partitionBy, position)
		}
	}
	return nil
}

func (s *sink) columnNamed(name string) int {
	return slices.IndexFunc(s.columns, func(c vector.Column) bool { return c.Name == name })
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
