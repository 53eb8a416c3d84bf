package pgwire

import (
	"fmt"
	"slices"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/engine/subscription"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// A result is how far a reply has come in sending its rows.
type result struct {
	columns    []vector.Column
	formatters []form.Formatter
	copyWriter *pgcopy.Writer // in place of those, for COPY TO
	form       string         // set once rows have been shared
	continuous bool
	sent       int // rows of this Execute, or of this piece

	// A piecewise result sends each emission as a whole result, because libpq holds rows back until
	// their result is complete. psql in turn holds a result until it sees whether another follows,
	// so each piece ends with an EmptyQueryResponse, which prints nothing.
	piecewise bool
	pieces    int
}

// Columns implements session.Client.
func (r *reply) Columns(columns []vector.Column, continuous bool) error {
	c := r.conn
	r.columns = columns
	switch {
	case r.prepared != nil:
		if !slices.EqualFunc(columns, r.prepared.Columns, sameToClient) {
			return errResultChanged
		}
	case continuous && c.session.Setting("application_name") == "psql":
		r.piecewise = true
	default:
		c.out.send(c.out.rowDescription(columns, r.formats))
	}
	r.formatters = slices.Grow(r.formatters[:0], len(columns))[:len(columns)]
	for i, column := range columns {
		if r.formats.at(i) == pgproto3.BinaryFormat {
			r.formatters[i] = form.BinaryFormatter(column.Type.Kind)
		} else {
			r.formatters[i] = form.TextFormatter(column.Type.Kind, c.session.Zone())
		}
	}
	return r.startResult(continuous)
}

// errResultChanged has the routine by which JDBC and asyncpg know to prepare the statement again.
var errResultChanged = &sqlerr.Error{
	Code: pgerrcode.FeatureNotSupported, Message: "cached plan must not change result type", Routine: "RevalidateCachedQuery",
}

func sameToClient(a, b vector.Column) bool { return a.Name == b.Name && a.Type.Kind == b.Type.Kind }

func (r *reply) startResult(continuous bool) error {
	if r.continuous = continuous; !continuous {
		return nil
	}
	r.conn.working.Store(false)
	r.conn.in.watch(r.cancel)
	return r.conn.out.flush()
}

// Rows implements session.Client.
func (r *reply) Rows(b *vector.Batch) error {
	r.count(b.Len)
	return r.encode(b, &r.conn.out)
}

// SharedRows implements session.Sharer.
func (r *reply) SharedRows(shared *subscription.Shared) error {
	if r.copyWriter != nil && r.copyWriter.Binary { // whose first row is unlike the others
		return r.Rows(shared.Rows)
	}
	if r.form == "" {
		r.form = r.describeForm()
	}
	r.count(shared.Rows.Len)
	return r.conn.out.sendEncoded(shared.Encoded(r.form, func() []byte {
		var gathered output
		_ = r.encode(shared.Rows, &gathered) // only a socket can fail
		return gathered.buffer
	}))
}

// describeForm spells all that decides how rows of the same columns are encoded.
func (r *reply) describeForm() string {
	zone := r.conn.session.Zone().Name()
	if r.copyWriter != nil {
		return zone + r.copyWriter.Form()
	}
	return fmt.Sprint(zone, r.formats)
}

func (r *reply) count(rows int) {
	if r.piecewise && r.sent == 0 {
		r.conn.out.send(r.conn.out.rowDescription(r.columns, nil))
	}
	r.sent += rows
}

func (r *reply) encode(b *vector.Batch, out *output) error {
	if r.copyWriter != nil {
		return out.sendCopied(b, r.copyWriter)
	}
	return out.sendRows(b, r.formatters)
}

// Emitted implements session.Client.
func (r *reply) Emitted() error {
	if r.piecewise && r.sent > 0 {
		r.conn.out.send(selectTag(r.sent))
		r.conn.out.send(&pgproto3.EmptyQueryResponse{})
		r.sent = 0
		r.pieces++
	}
	return r.conn.out.flush()
}

// endPieces completes the last piece. A query that had no rows at all shows one empty table.
func (r *reply) endPieces() {
	switch out := &r.conn.out; {
	case r.pieces == 0:
		if r.sent == 0 {
			out.send(out.rowDescription(r.columns, nil))
		}
		out.send(&pgproto3.CommandComplete{CommandTag: []byte(r.tag)})
	case r.sent > 0:
		out.send(selectTag(r.sent))
	}
}

// Notice implements session.Client.
func (r *reply) Notice(notice *sqlerr.Error) error {
	r.conn.out.send(noticeResponse(notice, r.conn.source))
	return r.conn.out.flush()
}
