package exec

import (
	"context"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// Rows come in through a Source if they can be read again by offset, and otherwise through a Feed. They go out through
// a Sink if every worker may write by itself, and otherwise through a RemoteSink. Making any of these only checks
// options. The engine keeps all positions, and does all retrying: a connector tries for a few seconds at most,
// and then returns an Outage.

// Outage is the error of another system that cannot be reached or used for now.
func Outage(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(pgerrcode.ConnectionFailure, format, args...)
}

// IsOutage reports whether an error is of Outage's class.
func IsOutage(err error) bool {
	return err != nil && pgerrcode.IsConnectionException(sqlerr.From(err).Code)
}

// Gone is the error of a source that no longer has records which are wanted.
func Gone(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, format, args...)
}

// A Source is partitions of records, each at a growing offset. It is safe for concurrent use.
//
// It keeps no position. A flow journals each Listing before it acts on it, and after a crash makes the same
// fetches again, maybe with no call of List before them. They must give the same rows, or else Gone.
type Source interface {
	// List says what there is now, in a stable order.
	List(ctx context.Context) (Listing, error)
	// Wait returns when List may say something new, or ctx ends. It may simply sleep between looks.
	Wait(ctx context.Context)
	// NewReader returns a reader for one goroutine. Many may run at once, on one partition too. Its batches have
	// the needed columns, which are distinct positions among the declared ones, in that order.
	NewReader(needed []int) SourceReader
	Close() error
}

// An Anchored source depends on when its stream was created, as one that starts from the latest record does.
type Anchored interface {
	// Anchor is called by CREATE before List. The JSON that it returns is given to every later Source of that stream.
	Anchor(ctx context.Context) ([]byte, error)
}

// A Recalling source cannot find all of its partitions by looking, as with files that were renamed during a restart.
type Recalling interface {
	// Recall comes before the first List, with the partitions that the reader has been told of.
	Recall(partitions []Partition)
}

// Unmeasured is the End of a partition whose length only reading will tell. The fetch of its last record returns this.
const Unmeasured = 1 << 43

// A Listing is a Source at one moment. The source has ended once it is not Endless and no partition is Open.
type Listing struct {
	// Partitions may leave out one that it has had, which closes that where it last ended.
	Partitions []Partition
	// Endless says that it may gain records and partitions for ever. A snapshot and a flush then stop at the present
	// ends. Otherwise they wait for each Open partition to close.
	Endless bool
	// Stride is how many offsets are worth one fetch: about 256 KB of text, or a few thousand records.
	Stride int64
}

// A Partition is one ordered part of a Source, with a watermark of its own.
type Partition struct {
	Name  string // never used for other records
	Start int64  // where a new reader begins
	End   int64  // the offset after its last whole record; it never goes back
	Open  bool   // End may grow
}

// A SourceReader reads in two steps, because only the first must follow the partition's previous read.
type SourceReader interface {
	// Fetch loads the records that start in [from, limit), and returns where the next one starts, which is at or after
	// limit and depends on nothing else. from is a Start or an offset that Fetch returned, and less than limit.
	// To find a malformed record, the engine fetches ever smaller parts of what it has just fetched.
	// Any error but an Outage stops the reader for good.
	Fetch(ctx context.Context, partition string, from, limit int64) (next int64, err error)
	// Decode returns the fetched records, which may be none. The batch lasts until the next Fetch. For a table with a
	// primary key it may have weights, as the Rows of a Change do. Any error but an Outage means a malformed record.
	Decode(ctx context.Context) (*vector.Batch, error)
	// Locate says where a row of the decoded batch came from, for an error's Where.
	Locate(row int) string
	// Fetched returns the records as the source has them, for streamsql.rejected_rows, or nothing.
	Fetched() []byte
	Close() error
}

// An Anticipator is a SourceReader that can begin a Fetch while another worker is finding where that starts.
type Anticipator interface {
	// Anticipate says that the reader's next Fetch, if any, is of this partition and limit, from near or a little after.
	Anticipate(partition string, near, limit int64)
}

// A Feed is changes to a table with a primary key, or rows of a stream, which can be read only in order and maybe only once.
// So the engine stores the relation, and commits each position with the rows before it. After an error it closes the feed, and starts
// a new one from the last position. One goroutine makes all calls, except those of Goal.
type Feed interface {
	// Check is called by CREATE, which may yet be rolled back, so it leaves nothing upstream.
	Check(ctx context.Context) error
	// Start goes on from a Position that is durable, or with nil from the beginning, when the table is empty.
	Start(ctx context.Context, position []byte) error
	// Next waits for a change, which lasts until the next call.
	Next(ctx context.Context) (Change, error)
	// Confirm says that a Position is durable, so upstream may forget all before it.
	Confirm(ctx context.Context, position []byte) error
	// Goal returns a test of whether a Position, which may be nil, covers all that upstream has now. Next must come
	// to one that does, even if the table has not changed. It is called after Start, from any goroutine, even after Close.
	Goal(ctx context.Context) (reached func(position []byte) bool, err error)
	// Drop frees what upstream keeps for a table that has been dropped. It is called in place of Start.
	Drop(ctx context.Context) error
	Close() error
}

// A Change is a part of a Feed's transactions. Its fields apply in order.
type Change struct {
	Truncate bool
	// Rows may be nil. It has all columns, and applies in order: a row replaces any that has its key or, if its
	// weight is negative, deletes that one, whatever its other columns hold.
	Rows *vector.Batch
	// Unchanged is nil, or has for each column the rows that keep their old value. A row whose key is new takes
	// that from the row which was deleted just before it in the same Change.
	Unchanged []vector.Bitmap
	// Position, if set, commits all since the last one. Each costs a sync, so join the transactions that are at hand.
	Position []byte
	// Lag is how much upstream has beyond the Position, in the feed's own unit.
	Lag int64
	// Ended, which comes with a Position, says that no change ever follows.
	Ended bool
}

// A Sink takes a dataflow's output as its workers make it.
type Sink interface {
	// NewWriter is called once for each worker, by one goroutine.
	NewWriter() (SinkWriter, error)
}

// A SinkWriter takes one worker's rows.
type SinkWriter interface {
	// Write borrows b until it returns.
	Write(b *vector.Batch) error
}

// A StagingSink shows rows only after a checkpoint has covered them, so each is shown once whatever crashes.
// Its methods are called one at a time, and only Commit while writers run.
type StagingSink interface {
	Sink
	// Stage makes all that has been written durable, but not visible. It returns JSON that names all that awaits a commit.
	Stage() ([]byte, error)
	// Commit makes what has been staged visible.
	Commit() error
	// Recover goes back to a result of Stage, or with nil to none, and frees all else that has not been committed.
	Recover(staged []byte) error
}

// A RemoteSink sends a dataflow's output to another system, at that system's pace: the rows wait on disk, and the
// dataflow does not. One goroutine makes all calls. After any error the engine pauses, calls Resume, and goes on from there.
//
// A sink that stores each Number in the transaction that has its rows delivers exactly once.
type RemoteSink interface {
	// Key returns the columns that name a row at the other end, or nil.
	Key() []int
	// Resume connects, undoes any unfinished transaction, and returns the last Number that has arrived for good.
	// If that is not known it returns zero, and the deliveries that were under way come again.
	Resume(ctx context.Context) (int64, error)
	// Send borrows a delivery. Once it has returned from a Last one, all must have arrived for good.
	Send(ctx context.Context, d Delivery) error
	Close() error
}

// A Delivery is some thousands of rows at most.
type Delivery struct {
	// Number counts from 1. It is made durable with the rows, so it means the same ones, in the same order, after a crash.
	Number int64
	// Rows applies in order. Weights, if any, are 1 or -1. With a Key a row replaces any that has its key, and only
	// one whose key is gone is retracted. With none, an update is a retraction and later an addition.
	Rows *vector.Batch
	// Last says that the deliveries so far add up to the query's result at some epoch.
	Last bool
}
