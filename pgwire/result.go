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

// A result is how far a portal has come in sending its rows.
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
func (p *portal) Columns(columns []vector.Column, continuous bool) error {
	c := p.conn
	p.columns = columns
	switch {
	case p.prepared != nil:
		if !slices.EqualFunc(columns, p.prepared.Columns, sameToClient) {
			return errResultChanged
		}
	case continuous && c.session.Setting("application_name") == "psql":
		p.piecewise = true
	default:
		c.out.send(c.out.rowDescription(columns, p.formats))
	}
	p.formatters = make([]form.Formatter, len(columns))
	for i, column := range columns {
		if p.formats.at(i) == pgproto3.BinaryFormat {
			p.formatters[i] = form.BinaryFormatter(column.Type.Kind)
		} else {
			p.formatters[i] = form.TextFormatter(column.Type.Kind, c.session.Zone())
		}
	}
	return p.startResult(continuous)
}

// errResultChanged has the routine by which JDBC and asyncpg know to prepare the statement again.
var errResultChanged = &sqlerr.Error{
	Code: pgerrcode.FeatureNotSupported, Message: "cached plan must not change result type", Routine: "RevalidateCachedQuery",
}

func sameToClient(a, b vector.Column) bool { return a.Name == b.Name && a.Type.Kind == b.Type.Kind }

func (p *portal) startResult(continuous bool) error {
	if p.continuous = continuous; !continuous {
		return nil
	}
	p.conn.in.watch(p.cancel)
	return p.conn.out.flush()
}

// Rows implements session.Client.
func (p *portal) Rows(b *vector.Batch) error {
	p.count(b.Len)
	return p.encode(b, &p.conn.out)
}

// SharedRows implements session.Sharer.
func (p *portal) SharedRows(shared *subscription.Shared) error {
	if p.copyWriter != nil && p.copyWriter.Binary { // whose first row is unlike the others
		return p.Rows(shared.Rows)
	}
	if p.form == "" {
		p.form = p.describeForm()
	}
	p.count(shared.Rows.Len)
	return p.conn.out.sendEncoded(shared.Encoded(p.form, func() []byte {
		var gathered output
		_ = p.encode(shared.Rows, &gathered) // only a socket can fail
		return gathered.buffer
	}))
}

// describeForm spells all that decides how rows of the same columns are encoded.
func (p *portal) describeForm() string {
	zone := p.conn.session.Zone().Name()
	if p.copyWriter != nil {
		return zone + p.copyWriter.Form()
	}
	return fmt.Sprint(zone, p.formats)
}

func (p *portal) count(rows int) {
	if p.piecewise && p.sent == 0 {
		p.conn.out.send(p.conn.out.rowDescription(p.columns, nil))
	}
	p.sent += rows
}

func (p *portal) encode(b *vector.Batch, out *output) error {
	if p.copyWriter != nil {
		return out.sendCopied(b, p.copyWriter)
	}
	return out.sendRows(b, p.formatters)
}

// Emitted implements session.Client.
func (p *portal) Emitted() error {
	if p.piecewise && p.sent > 0 {
		p.conn.out.send(selectTag(p.sent))
		p.conn.out.send(&pgproto3.EmptyQueryResponse{})
		p.sent = 0
		p.pieces++
	}
	return p.conn.out.flush()
}

// endPieces completes the last piece. A query that had no rows at all shows one empty table.
func (p *portal) endPieces() {
	switch out := &p.conn.out; {
	case p.pieces == 0:
		if p.sent == 0 {
			out.send(out.rowDescription(p.columns, nil))
		}
		out.send(&pgproto3.CommandComplete{CommandTag: []byte(p.tag)})
	case p.sent > 0:
		out.send(selectTag(p.sent))
	}
}

// Notice implements session.Client.
func (p *portal) Notice(notice *sqlerr.Error) error {
	p.conn.out.send(noticeResponse(notice, p.conn.source))
	return p.conn.out.flush()
}
