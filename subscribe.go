package streamsql

import (
	"context"
	"fmt"
	"iter"

	"github.com/streamsql/streamsql/internal/mapping"
	"github.com/streamsql/streamsql/internal/sqltext"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// An Epoch numbers a step of the engine. It means the same after a restart.
type Epoch int64

// Changes are all that an epoch did to a relation. An update removes the old row and adds the new.
type Changes[T any] struct {
	Epoch          Epoch
	Removed, Added []T
}

// Subscribe follows a materialized view, table or stream, and yields each epoch that changes it, whole.
// It goes on until ctx or the loop ends, or a view's inputs do. An error is the last thing that it yields.
//
// If after is zero, the first Changes add the relation's contents, even if it has none. Otherwise it starts with the
// epoch that follows that one. So a program that stores the last Epoch with its work misses and repeats nothing, across
// restarts too. An epoch that is past the relation's change_retention is refused with 55000.
//
// For an epoch too large to hold in memory, [Query] the statement SUBSCRIBE, which gives a row at a time.
func Subscribe[T any](ctx context.Context, db *DB, relation string, after Epoch) iter.Seq2[Changes[T], error] {
	from := ""
	if after != 0 {
		from = fmt.Sprintf(" AFTER %d", after)
	}
	sql := "SUBSCRIBE TO " + sqltext.Names(relation) + from + " WITH (progress = true)"
	return func(yield func(Changes[T], error) bool) {
		var changes Changes[T]
		isContents := after == 0
		for part, err := range rowsOf(ctx, db, sql, nil, newPartDecoder[T]) {
			if err != nil {
				yield(Changes[T]{}, err)
				return
			}
			changes = Changes[T]{part.Epoch, append(changes.Removed, part.Removed...), append(changes.Added, part.Added...)}
			if part.Epoch == 0 || !isContents && len(changes.Removed)+len(changes.Added) == 0 {
				continue
			}
			if !yield(changes, nil) {
				return
			}
			changes, isContents = Changes[T]{}, false
		}
	}
}

// newPartDecoder reads a subscription's batches, each of which has one _op. Only a progress row gives an Epoch.
func newPartDecoder[T any](columns []vector.Column, zone *datetime.Zone) (mapping.Decoder[Changes[T]], error) {
	const epoch, op, labels = 0, 1, 2
	decode, err := mapping.NewDecoder[T](columns[labels:], zone)
	return func(b *vector.Batch) (_ []Changes[T], err error) {
		var part Changes[T]
		switch rows := b.With(b.Columns[labels:]); string(b.Columns[op].Bytes(0)) {
		case "+":
			part.Added, err = decode(&rows)
		case "-":
			part.Removed, err = decode(&rows)
		default:
			part.Epoch = Epoch(b.Columns[epoch].Words[0])
		}
		return []Changes[T]{part}, err
	}, err
}
