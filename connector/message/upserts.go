package message

import (
	"context"
	"slices"

	"github.com/streamsql/streamsql/vector"
)

// upserts decodes a table's messages, among which a tombstone is a retraction that has only its key.
type upserts struct {
	values Decoder
	keys   Decoder // nil if a message's key has none of the columns
	inKey  []int   // for each needed column, its place in the key or -1

	asValues []Message
	result   Rows
}

func newUpserts(f *Format, l Layout, needed []int, values Decoder) *upserts {
	u := &upserts{values: values, result: Rows{Batch: vector.NewBatch(vector.Kinds(l.Pick(needed).Columns))}}
	if len(l.Key) > 0 {
		u.keys = f.newDecoder(f, l.Pick(l.Key), vector.Positions(len(l.Key)))
	}
	for _, position := range needed {
		u.inKey = append(u.inKey, slices.Index(l.Key, position))
	}
	return u
}

func isTombstone(m Message) bool { return m.Value == nil }

func (u *upserts) Decode(ctx context.Context, messages []Message) (Rows, *Fault) {
	values, fault := u.values.Decode(ctx, messages)
	if fault != nil || !slices.ContainsFunc(messages, isTombstone) {
		return values, fault
	}
	keys, fault := u.decodeKeys(ctx, messages)
	if fault != nil {
		fault.Err = fault.Err.WithHint("This is the key of a tombstone, which must have the primary key's columns.")
		return Rows{}, fault
	}
	u.result.Reset()
	u.result.Origins = u.result.Origins[:0]
	nextValue, nextKey := 0, 0
	for i, m := range messages {
		if !isTombstone(m) {
			for column, v := range u.result.Columns {
				v.AppendRow(values.Columns[column], nextValue)
			}
			nextValue, u.result.Weights = nextValue+1, append(u.result.Weights, 1)
		} else if m.Key != nil {
			u.appendKey(keys, nextKey)
			nextKey, u.result.Weights = nextKey+1, append(u.result.Weights, -1)
		} else {
			continue
		}
		u.result.Len, u.result.Origins = u.result.Len+1, append(u.result.Origins, int32(i))
	}
	return u.result, nil
}

// decodeKeys returns a row for each tombstone that has a key.
func (u *upserts) decodeKeys(ctx context.Context, messages []Message) (Rows, *Fault) {
	if u.keys == nil {
		return Rows{}, nil
	}
	u.asValues = u.asValues[:0]
	for _, m := range messages {
		if !isTombstone(m) {
			m.Key = nil
		}
		u.asValues = append(u.asValues, Message{Value: m.Key})
	}
	return u.keys.Decode(ctx, u.asValues)
}

func (u *upserts) appendKey(keys Rows, row int) {
	for column, v := range u.result.Columns {
		if place := u.inKey[column]; place < 0 {
			v.AppendNull()
		} else {
			v.AppendRow(keys.Columns[place], row)
		}
	}
}
