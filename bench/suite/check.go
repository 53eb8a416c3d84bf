package suite

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/streamsql/streamsql/bench/answer"
	"github.com/streamsql/streamsql/bench/batch"
	"github.com/streamsql/streamsql/bench/dataset"
	"github.com/streamsql/streamsql/bench/result"
	"github.com/streamsql/streamsql/bench/workload"
)

type answerer interface {
	Answer(context.Context, workload.Job, io.Writer) error
}

// check compares our answers from each format with DuckDB's from CSV, so the formats must agree too.
func (s *suite) check(ctx context.Context) error {
	oracle, err := s.duckDB(ctx)
	if err != nil {
		return err
	}
	ours := batch.Streamsql{Binary: s.Binary, Scratch: s.scratch}
	for _, w := range workload.All {
		for _, query := range slices.DeleteFunc(s.chosen(w.Queries...), func(q string) bool { return !workload.Repeatable(q) }) {
			oracleAnswer := sync.OnceValues(func() (answer.Rows, error) { return s.answer(ctx, oracle, w, query, dataset.CSV) })
			for _, format := range w.Formats {
				key := result.Key{Work: result.Checking(w.Name, format), Case: query, Size: s.Sizes.Check, Engine: result.Streamsql}
				s.repeat(ctx, key, 1, func() (result.Figure, error) {
					want, wantErr := oracleAnswer()
					got, gotErr := s.answer(ctx, ours, w, query, format)
					if err := errors.Join(wantErr, gotErr); err != nil {
						return result.Figure{}, err
					}
					return result.Figure{Value: float64(len(got)), Unit: result.Rows}, answer.Compare(got, want)
				})
			}
		}
	}
	return nil
}

func (s *suite) answer(ctx context.Context, engine answerer, w workload.Workload, query string, format dataset.Format) (answer.Rows, error) {
	data, err := s.data(ctx, w.Kind, format, s.Sizes.Check)
	if err != nil {
		return nil, err
	}
	var csv bytes.Buffer
	if err := engine.Answer(ctx, workload.Job{Workload: w, Query: query, Data: data}, &csv); err != nil {
		return nil, err
	}
	return answer.Read(&csv)
}
