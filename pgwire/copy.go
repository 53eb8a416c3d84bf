package pgwire

import (
	"io"
	"slices"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

const copyData = 'd'

// CopyIn implements session.Client.
func (r *reply) CopyIn(columns int, binary bool) (io.Reader, error) {
	r.copying = &copyReader{conn: r.conn}
	format, each := copyFormats(columns, binary)
	r.conn.out.send(&pgproto3.CopyInResponse{OverallFormat: format, ColumnFormatCodes: each})
	return r.copying, r.conn.out.flush()
}

// CopyOut implements session.Client.
func (r *reply) CopyOut(w *pgcopy.Writer, continuous bool) error {
	out := &r.conn.out
	r.copyWriter = w
	format, each := copyFormats(len(w.Columns), w.Binary)
	out.send(&pgproto3.CopyOutResponse{OverallFormat: format, ColumnFormatCodes: each})
	out.end(w.AppendHeader(out.begin(copyData)))
	return r.startResult(continuous)
}

func copyFormats(columns int, binary bool) (format byte, each []uint16) {
	if binary {
		format = pgproto3.BinaryFormat
	}
	return format, slices.Repeat([]uint16{uint16(format)}, columns)
}

// sendCopied gives each row a message of its own, as clients expect.
func (o *output) sendCopied(b *vector.Batch, w *pgcopy.Writer) (err error) {
	w.Survey(b)
	for row := 0; err == nil && row < b.Len; row++ {
		o.end(w.AppendRow(o.begin(copyData), b, row))
		err = o.flushIfFull()
	}
	return err
}

func (o *output) endCopy(w *pgcopy.Writer) {
	o.end(w.AppendEnd(o.begin(copyData)))
	o.send(&pgproto3.CopyDone{})
}

// A copyReader joins CopyData messages into one text.
type copyReader struct {
	conn   *conn
	unread []byte // of the last message
	err    error
}

func (r *copyReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.unread, r.err = r.receive()
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *copyReader) receive() ([]byte, error) {
	message, err := r.conn.receive()
	if err != nil { // never io.EOF, which would commit half of the rows
		return nil, sqlerr.New(pgerrcode.ConnectionFailure, "unexpected EOF on client connection with an open transaction")
	}
	switch m := message.(type) {
	case *pgproto3.CopyData:
		return m.Data, nil
	case *pgproto3.CopyDone:
		return nil, io.EOF
	case *pgproto3.CopyFail:
		return nil, sqlerr.New(pgerrcode.QueryCanceled, "COPY from stdin failed: %s", m.Message)
	case *pgproto3.Flush, *pgproto3.Sync: // drivers send these before they know that it is a COPY
		return nil, nil
	}
	return nil, sqlerr.New(pgerrcode.ProtocolViolation, "unexpected message type during COPY from stdin")
}

// finish skips what follows an end-of-data marker. The client may still fail the COPY there.
func (r *copyReader) finish() error {
	_, err := io.Copy(io.Discard, r)
	return err
}
