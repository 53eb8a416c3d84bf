package subscription

import (
	"context"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// The values of _op.
const (
	added     = "+"
	retracted = "-"
	progress  = "p"
)

var labels = []vector.Column{{Name: "_epoch", Type: vector.Int8.Type()}, {Name: "_op", Type: vector.Text.Type()}}

// Columns returns those of a subscription to a relation.
func Columns(o *catalog.Object) []vector.Column { return slices.Concat(labels, o.Shape()) }

// An output sends labelled rows.
type output struct {
	ctx     context.Context
	client  Client
	nulls   *vector.Batch // the rest of a progress row
	unshown bool          // rows have been sent since the last emission
}

func newOutput(ctx context.Context, client Client, kinds []vector.Kind) output {
	return output{ctx: ctx, client: client, nulls: nullRow(kinds)}
}

func nullRow(kinds []vector.Kind) *vector.Batch {
	nulls := vector.NewBatch(kinds)
	for _, column := range nulls.Columns {
		column.AppendNull()
	}
	nulls.Len = 1
	return nulls
}

func eachLabelled(epoch storage.Epoch, op string, chunks []relation.Chunk, visit func(*vector.Batch) error) error {
	for _, chunk := range chunks {
		b, err := chunk.Read()
		if err == nil && b.Len > 0 {
			err = visit(labelled(epoch, op, b))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func labelled(epoch storage.Epoch, op string, b *vector.Batch) *vector.Batch {
	ops := &vector.Vector{Kind: vector.Text, Words: slices.Repeat([]int64{vector.Span(0, len(op))}, b.Len), Data: []byte(op)}
	return numbered(epoch, &vector.Batch{Columns: append([]*vector.Vector{ops}, b.Columns...), Len: b.Len})
}

// numbered puts _epoch before rows that have their _op.
func numbered(epoch storage.Epoch, b *vector.Batch) *vector.Batch {
	epochs := &vector.Vector{Kind: vector.Int8, Words: slices.Repeat([]int64{int64(epoch)}, b.Len)}
	return &vector.Batch{Columns: append([]*vector.Vector{epochs}, b.Columns...), Len: b.Len}
}

func (o *output) sendProgress(epoch storage.Epoch) error {
	return o.send(labelled(epoch, progress, o.nulls))
}

func (o *output) send(b *vector.Batch) error {
	if o.ctx.Err() != nil {
		return context.Cause(o.ctx)
	}
	o.unshown = true
	return o.client.Rows(b)
}

func (o *output) sendShared(shared *Shared) error {
	if o.ctx.Err() != nil {
		return context.Cause(o.ctx)
	}
	o.unshown = true
	return o.client.SharedRows(shared)
}

func (o *output) emit() error {
	o.unshown = false
	return o.client.Emitted()
}
