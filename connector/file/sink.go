package file

import (
	"cmp"

	"github.com/dustin/go-humanize"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

const defaultRollSize = 256 << 20

type sink struct {
	staging
	columns     []vector.Column
	zone        *datetime.Zone
	format      format
	compression string
	rollSize    int64
	partitionBy []int

	writers []*writer
}

// NewSink checks the options, and touches no file. The token tells the sink's hidden files from those of any other.
func (a Access) NewSink(given spec.Spec) (exec.Sink, error) {
	if given.Updating {
		return nil, spec.ErrUpdating("a file sink").
			WithHint("Group by a window over a stream's event time, or keep the result in a materialized view and COPY it. " +
				"To keep each key's first row, order by the event time and end with EMIT ON WINDOW CLOSE.")
	}
	s := &sink{staging: staging{access: a, prefix: "." + given.Token + "-", outwait: given.Outwait}, columns: given.Columns, zone: given.Zone, rollSize: defaultRollSize}
	err := option.Apply(given.Options, map[string]option.Setter{
		"path": s.setPath, "format": s.format.setter(), "partition_by": given.ColumnList(&s.partitionBy), "roll_size": s.setRollSize,
		"compression": option.OneOf(&s.compression, "none", "gzip", "zstd", "snappy"),
	})
	if err != nil {
		return nil, err
	}
	if s.dir == "" {
		return nil, option.Missing("path").WithHint("Name a directory, such as path = 'out'.")
	}
	s.format = cmp.Or(s.format, formatNamed(s.dir), asCSV)
	_, err = s.newEncoding()
	return s, cmp.Or(given.CheckNames(), err)
}

func (s *sink) setRollSize(o option.Option) *sqlerr.Error {
	size, err := humanize.ParseBytes(o.Value)
	if s.rollSize = int64(size); err != nil || s.rollSize <= 0 {
		return o.Invalid().WithHint("Give a size, such as '64 MB'.")
	}
	return nil
}

func (s *sink) setPath(o option.Option) *sqlerr.Error {
	if s.dir = o.Value; s.dir == "-" {
		return sqlerr.Unsupported("a sink to standard output")
	}
	return s.access.check(s.dir)
}

func (s *sink) NewWriter() (exec.SinkWriter, error) {
	encoding, err := s.newEncoding()
	if err != nil {
		return nil, err
	}
	w := &writer{
		staging: &s.staging, partitioner: newPartitioner(s.columns, s.partitionBy, s.zone),
		rollSize: s.rollSize, encoding: encoding, parts: map[string]*part{},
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
