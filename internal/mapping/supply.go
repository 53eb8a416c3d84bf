package mapping

import (
	"fmt"
	"io"
	"strings"

	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A Supply gives a slice to one COPY, in place of its data.
type Supply[T any] struct {
	layout *Layout[T]
	rows   []T

	table       string
	encoder     *Encoder
	refusal     error // why there is no encoder
	fields      *vector.Batch
	first, next int // among the rows, of the last batch and of the one to come
}

// NewSupply returns one that borrows rows.
func NewSupply[T any](rows []T) (*Supply[T], error) {
	l, err := LayoutOf[T]()
	if err != nil {
		return nil, err
	}
	return &Supply[T]{layout: l, rows: rows, fields: vector.NewBatch(l.Kinds())}, nil
}

// Given returns the columns of a relation that have a field.
func (s *Supply[T]) Given(all []string) (given []string, err error) {
	positions, err := s.layout.Match(all)
	for _, position := range positions {
		given = append(given, all[position])
	}
	return given, err
}

// NewReader starts the rows.
func (s *Supply[T]) NewReader(table string, columns []vector.Column, zone *datetime.Zone) pgcopy.Reader {
	s.table = table
	s.encoder, s.refusal = s.layout.NewEncoder(columns, zone)
	return s
}

// Next implements pgcopy.Reader.
func (s *Supply[T]) Next() (*vector.Batch, error) {
	if s.refusal != nil {
		return nil, s.refusal
	}
	if s.first, s.next = s.next, min(s.next+vector.BatchRows, len(s.rows)); s.first == s.next {
		return nil, io.EOF
	}
	s.fields.Reset()
	if err := s.layout.Put(s.fields.Columns, s.rows[s.first:s.next]); err != nil {
		row := vector.BatchRows
		for _, column := range s.fields.Columns {
			row = min(row, column.Len())
		}
		return nil, s.located(row, err)
	}
	s.fields.Len = s.next - s.first
	b, err := s.encoder.Encode(s.fields)
	if err != nil {
		return nil, s.located(FirstFailure(s.fields, func(b *vector.Batch) error {
			_, err := s.encoder.Encode(b)
			return err
		}))
	}
	return b, nil
}

// Locate implements pgcopy.Reader.
func (s *Supply[T]) Locate(row int) string {
	return fmt.Sprintf("rows[%d] for %q", s.first+row, s.table)
}

func (s *Supply[T]) located(row int, err error) error {
	cause := sqlerr.From(err)
	return cause.WithWhere("%s", strings.TrimSuffix(s.Locate(row)+", "+cause.Where, ", "))
}
