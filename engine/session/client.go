package session

import (
	"errors"
	"io"

	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/engine/subscription"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Client receives what a statement produces. It is called only from the goroutine that called the
// session, and an error that it returns ends the statement.
type Client interface {
	// Columns starts a result. It is called once, before any row, if the statement returns rows.
	// A continuous result goes on until it is cancelled, reaches its LIMIT or its inputs end.
	Columns(columns []vector.Column, continuous bool) error
	// Rows borrows b, which is not empty and has no weights, until it returns.
	Rows(b *vector.Batch) error
	// Emitted ends an emission of a continuous result: the rows since the last one should be shown now.
	Emitted() error
	// Notice should be shown now.
	Notice(notice *sqlerr.Error) error
	// CopyIn asks for the data of a COPY FROM STDIN that has so many columns.
	CopyIn(columns int, binary bool) (io.Reader, error)
	// CopyOut takes the place of Columns in a COPY TO STDOUT. The rows are to be written by w.
	CopyOut(w *pgcopy.Writer, continuous bool) error
}

// A Sharer is a Client that can take the rows of a subscription as another client has encoded them.
type Sharer interface {
	// SharedRows takes the place of a call to Rows.
	SharedRows(*subscription.Shared) error
}

// ErrEnough is what Rows returns when the client wants no more of them. The statement then ends without
// failing: its writes and its transaction stand.
var ErrEnough = errors.New("the client has enough rows")

func unlessEnough(err error) error {
	if errors.Is(err, ErrEnough) {
		return nil
	}
	return err
}

// A Description says what a statement takes and returns.
type Description struct {
	Params      []vector.Kind
	Columns     []vector.Column
	ReturnsRows bool // a result may have no columns
}

// Status is the state of a session's transaction block, spelled as in ReadyForQuery.
type Status byte

// The states.
const (
	Idle    Status = 'I'
	InBlock Status = 'T'
	Failed  Status = 'E'
)
