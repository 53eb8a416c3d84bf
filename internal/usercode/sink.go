package usercode

import (
	"context"

	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/internal/mapping"
)

// A Delivery is an exec.Delivery as Go values.
type Delivery[T any] struct {
	Origin         string
	Number         int64
	Removed, Added []T
}

// Sink returns the connector of a function that takes deliveries.
func Sink[T any](name string, receive func(context.Context, Delivery[T]) error) func(spec.Spec) (exec.RemoteSink, error) {
	return func(s spec.Spec) (exec.RemoteSink, error) {
		decode, err := mapping.NewDecoder[T](s.Columns, s.Zone)
		return &sink[T]{subject: subjectOf("sink", name), token: s.Token, decode: decode, receive: receive}, err
	}
}

type sink[T any] struct {
	subject
	token   string
	decode  mapping.Decoder[T]
	receive func(context.Context, Delivery[T]) error
	arrived int64 // so that a retry repeats only what failed
}

func (*sink[T]) Key() []int   { return nil }
func (*sink[T]) Close() error { return nil }

func (s *sink[T]) Resume(context.Context) (int64, error) { return s.arrived, nil }

func (s *sink[T]) Send(ctx context.Context, d exec.Delivery) (err error) {
	defer s.recover(&err)
	rows, err := s.decode(d.Rows)
	if err != nil {
		return err
	}
	delivery := Delivery[T]{Origin: s.token, Number: d.Number}
	for i, row := range rows { // an outbox puts no retraction after an addition
		if d.Rows.Weight(i) < 0 {
			delivery.Removed = append(delivery.Removed, row)
		} else {
			delivery.Added = append(delivery.Added, row)
		}
	}
	if err = s.failed(s.receive(ctx, delivery)); err == nil {
		s.arrived = d.Number
	}
	return err
}
