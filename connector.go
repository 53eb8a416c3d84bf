package streamsql

import (
	"context"
	"iter"

	"github.com/streamsql/streamsql/internal/usercode"
)

// Source registers a sequence that cannot be replayed. SQL gives it a stream, which has a column for each field:
//
//	CREATE STREAM clicks (...) WITH (connector = 'go', name = 'clicks')
//
// A goroutine then ranges over it once, and the stream stores its rows, for any number of readers. It may instead fill
// a table with a primary key, where a row replaces the one with its key. When the sequence ends, so does the stream, for
// good: all its windows close, and queries over it finish. See [DB.Wait].
//
// Rows are stored in order, soon after yield has returned, and no result is shown before its rows are durable. A
// crash loses those that were not stored yet. [DB.Close] loses none for which yield has returned true, and does not wait
// for a sequence that is blocked. If the stream has not ended, the next [Open] adds all that its own sequence yields.
//
// A panic, or a row that does not fit, stops the source until the next Open. The rows before it are stored, no window
// closes, and FLUSH and Wait return the error.
func Source[T any](name string, rows iter.Seq[T]) Option {
	return registerSource(name, false, func(context.Context, int64) iter.Seq2[T, error] {
		return func(yield func(T, error) bool) {
			rows(func(row T) bool { return yield(row, nil) })
		}
	})
}

// ResumableSource is [Source] for a sequence that can start again, so that each row is stored exactly once, whatever
// crashes. open must return the rows that follow the first so many, which are stored already. ctx ends when no more are wanted.
//
// After an error or a panic it is opened again, with pauses that grow to five seconds. It may fill several relations.
func ResumableSource[T any](name string, open func(ctx context.Context, stored int64) iter.Seq2[T, error]) Option {
	return registerSource(name, true, open)
}

func registerSource[T any](name string, replayable bool, open func(context.Context, int64) iter.Seq2[T, error]) Option {
	return Option{func(c *config) error {
		source, err := usercode.NewSource(name, replayable, open)
		if err != nil {
			return err
		}
		c.sources = append(c.sources, source)
		return register(c.engine.Program.Sources, "source", name, source.NewFeed)
	}}
}

// A Delivery is some thousands of a sink's changes at most. The removals come first, and an update is one of each,
// though maybe not in the same Delivery. A sink whose rows never change has none.
type Delivery[T any] struct {
	// Origin is a random text that stands for one CREATE SINK.
	Origin string
	// Number counts the deliveries of an Origin from 1. It always means the same rows.
	Number         int64
	Removed, Added []T
}

// Sink registers a function that takes a query's rows, which are its to keep:
//
//	CREATE SINK alerts WITH (connector = 'go', name = 'pager') AS SELECT ...
//
// Each such sink calls it from one goroutine, in order, at least once for each delivery. Rows wait on disk for it, so
// it holds up nothing but FLUSH and the CREATE. After an error or a panic the delivery comes again, with pauses that
// grow to five seconds. After a restart, the last few may come again: to act exactly once, store the Origin and Number
// with the effect, and skip any that is no higher. ctx ends when the sink is dropped or the DB closes.
//
// A sink that the directory has already may be called before [Open] returns.
func Sink[T any](name string, receive func(context.Context, Delivery[T]) error) Option {
	return Option{func(c *config) error {
		return register(c.engine.Program.Sinks, "sink", name, usercode.Sink(name, func(ctx context.Context, d usercode.Delivery[T]) error {
			return receive(ctx, Delivery[T](d))
		}))
	}}
}
