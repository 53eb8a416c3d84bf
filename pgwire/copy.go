package pgwire

import (
	"io"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/streamsql/streamsql/sqlerr"
)

// CopyIn implements session.Client.
func (p *portal) CopyIn(columns int) (io.Reader, error) {
	p.copying = &copyReader{conn: p.conn}
	p.conn.out.send(&pgproto3.CopyInResponse{ColumnFormatCodes: make([]uint16, columns)})
	return p.copying, p.conn.out.flush()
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
