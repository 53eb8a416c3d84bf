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

// An output puts the labels before rows, and sends them.
type output struct {
	ctx      context.Context
	client   Client
	labelled *vector.Batch
	nulls    *vector.Batch // the rest of a progress row
	unshown  bool          // rows have been sent since the last emission
}

func newOutput(ctx context.Context, client Client, kinds []vector.Kind) output {
	nulls := vector.NewBatch(kinds)
	for _, column := range nulls.Columns {
		column.AppendNull()
	}
	nulls.Len = 1
	return output{ctx: ctx, client: client, labelled: vector.NewBatch(vector.Kinds(labels)), nulls: nulls}
}

func (o *output) send(epoch storage.Epoch, op string, chunks []relation.Chunk) error {
	for _, chunk := range chunks {
		b, err := chunk.Read()
		if err == nil && b.Len > 0 {
			err = o.sendRows(epoch, op, b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *output) sendProgress(epoch storage.Epoch) error { return o.sendRows(epoch, progress, o.nulls) }

func (o *output) sendRows(epoch storage.Epoch, op string, b *vector.Batch) error {
	if o.ctx.Err() != nil {
		return context.Cause(o.ctx)
	}
	out := o.labelled
	out.Reset()
	fill(out.Columns[0].Resize(b.Len), int64(epoch))
	fill(out.Columns[1].Resize(b.Len), out.Columns[1].StoreBytes([]byte(op)))
	o.unshown = true
	return o.client.Rows(&vector.Batch{Columns: slices.Concat(out.Columns, b.Columns), Len: b.Len})
}

func fill(words []int64, word int64) {
	for i := range words {
		words[i] = word
	}
}

func (o *output) emit() error {
	o.unshown = false
	return o.client.Emitted()
}
