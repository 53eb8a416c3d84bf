package exec

import "github.com/streamsql/streamsql/vector"

// A Source is an input outside the engine: partitions of records, each at a growing offset.
//
// It keeps no position. The caller says what to read, so the same calls give the same rows after a restart.
type Source interface {
	// Partitions lists the input as it is now, in a stable order.
	Partitions() ([]Partition, error)
	// NewReader returns a reader for one goroutine. Many may run at once, on one partition too.
	NewReader() SourceReader
}

// A Partition is one ordered part of a Source, which starts at offset zero.
type Partition struct {
	Name string
	End  int64 // the offset after its last record
}

// A SourceReader reads in two steps, because only the first must follow the partition's previous read.
type SourceReader interface {
	// Fetch loads the records that start in [from, limit), and returns where the next one starts,
	// which is at or after limit. from is zero or an offset that Fetch returned, and less than limit.
	Fetch(partition string, from, limit int64) (next int64, err error)
	// Decode returns the fetched records, which may be none. The batch lasts until the next Fetch.
	Decode() (*vector.Batch, error)
	// Locate says where a row of the decoded batch came from, for an error's Where.
	Locate(row int) string
	Close() error
}

// A Sink takes a dataflow's output.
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
