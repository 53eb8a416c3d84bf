package source

import (
	"context"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A generatingSource adds generated columns to records that have only the others.
type generatingSource struct {
	exec.Source
	object *catalog.Object
	zone   *datetime.Zone
}

func (s generatingSource) Recall(partitions []exec.Partition) {
	if source, ok := s.Source.(exec.Recalling); ok {
		source.Recall(partitions)
	}
}

func (s generatingSource) NewReader(needed []int) exec.SourceReader {
	fields, fieldOf := 0, make([]int, len(s.object.Columns))
	for position, column := range s.object.Columns {
		if column.Formula == nil {
			fieldOf[position], fields = fields, fields+1
		}
	}
	r, decoded, values := &generatingReader{zone: s.zone}, []int{}, s.object.Formulas()
	for _, position := range needed {
		r.exprs = append(r.exprs, values[position].Rewrite(func(e *expr.Expr) *expr.Expr {
			if e.Op != expr.OpColumn {
				return nil
			}
			if !slices.Contains(decoded, fieldOf[e.Index]) {
				decoded = append(decoded, fieldOf[e.Index])
			}
			return expr.Column(slices.Index(decoded, fieldOf[e.Index]), e.Type)
		}))
	}
	r.SourceReader = s.Source.NewReader(decoded)
	return r
}

type generatingReader struct {
	exec.SourceReader
	exprs   []*expr.Expr // for each column that is needed, over those that are decoded
	zone    *datetime.Zone
	program *expr.Program
}

func (r *generatingReader) Decode(ctx context.Context) (*vector.Batch, error) {
	b, err := r.SourceReader.Decode(ctx)
	if r.program == nil && err == nil {
		r.program, err = expr.Compile(r.exprs, r.zone)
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
