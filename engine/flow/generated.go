package flow

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A generatingSource adds generated columns to records that have only the others.
type generatingSource struct {
	exec.Source
	exprs []*expr.Expr // for each column that is wanted, over those that are decoded
	zone  *datetime.Zone
}

func openGenerating(o *catalog.Object, columns []int, env connector.Env) (exec.Source, error) {
	var fields []vector.Column
	fieldOf := make([]int, len(o.Columns))
	for position, column := range o.Columns {
		if column.Formula == nil {
			fieldOf[position], fields = len(fields), append(fields, column.Column)
		}
	}
	s, decoded, values := &generatingSource{zone: env.Zone}, []int{}, o.Formulas()
	for _, position := range columns {
		s.exprs = append(s.exprs, values[position].Rewrite(func(e *expr.Expr) *expr.Expr {
			if e.Op != expr.OpColumn {
				return nil
			}
			if !slices.Contains(decoded, fieldOf[e.Index]) {
				decoded = append(decoded, fieldOf[e.Index])
			}
			return expr.Column(slices.Index(decoded, fieldOf[e.Index]), e.Type)
		}))
	}
	var err error
	s.Source, err = connector.OpenSource(connector.OptionsOf(o.Options), fields, decoded, env)
	return s, err
}

func (s *generatingSource) NewReader() exec.SourceReader {
	return &generatingReader{SourceReader: s.Source.NewReader(), source: s}
}

type generatingReader struct {
	exec.SourceReader
	source  *generatingSource
	program *expr.Program
}

func (r *generatingReader) Decode() (*vector.Batch, error) {
	b, err := r.SourceReader.Decode()
	if r.program == nil && err == nil {
		r.program, err = expr.Compile(r.source.exprs, r.source.zone)
	}
	if err != nil {
		return nil, err
	}
	if b.Len == 0 {
		return new(vector.Batch), nil
	}
	columns, err := r.program.Run(b)
	if err != nil {
		return nil, r.locate(b, err)
	}
	return new(b.With(columns)), nil
}

// locate finds the first record whose generated columns cannot be computed.
func (r *generatingReader) locate(b *vector.Batch, cause error) error {
	one := new(vector.Batch)
	for row := range b.Len {
		one.Gather(b, []int32{int32(row)})
		if _, err := r.program.Run(one); err != nil {
			return sqlerr.From(err).WithWhere("%s", r.Locate(row))
		}
	}
	return cause
}
