package pgwire

import (
	"encoding/binary"
	"net"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

const (
	flushSize     = 64 << 10
	maxKeptBuffer = 1 << 20 // so that one huge row does not cost an idle connection its size
)

// An output gathers whole messages for the client.
type output struct {
	socket    net.Conn // with none, the messages only gather
	buffer    []byte
	described pgproto3.RowDescription
	err       error // the first failure, after which nothing is written
}

func (o *output) send(message pgproto3.BackendMessage) {
	if buffer, err := message.Encode(o.buffer); err != nil {
		o.err = err
	} else {
		o.buffer = buffer
	}
}

func (o *output) flush() error {
	if o.err == nil && len(o.buffer) > 0 {
		_, o.err = o.socket.Write(o.buffer)
	}
	if o.buffer = o.buffer[:0]; cap(o.buffer) > maxKeptBuffer {
		o.buffer = nil
	}
	return o.err
}

// sendEncoded does not keep messages.
func (o *output) sendEncoded(messages []byte) error {
	if len(messages) < flushSize {
		o.buffer = append(o.buffer, messages...)
		return o.flushIfFull()
	}
	if o.flush() == nil {
		_, o.err = o.socket.Write(messages)
	}
	return o.err
}

func (o *output) flushIfFull() error {
	if len(o.buffer) < flushSize || o.socket == nil {
		return o.err
	}
	return o.flush()
}

// sendRows encodes DataRows in place: pgproto3's would copy each value a second time.
func (o *output) sendRows(b *vector.Batch, formatters []form.Formatter) (err error) {
	for row := 0; err == nil && row < b.Len; row++ {
		o.end(form.AppendTuple(o.begin('D'), formatters, b, row))
		err = o.flushIfFull()
	}
	return err
}

// begin returns the buffer with the start of a message. The caller appends the body, and passes the whole to end.
func (o *output) begin(kind byte) []byte { return append(o.buffer, kind, 0, 0, 0, 0) }

// end drops a message that has no body.
func (o *output) end(buffer []byte) {
	if length := buffer[len(o.buffer)+1:]; len(length) > 4 {
		binary.BigEndian.PutUint32(length, uint32(len(length)))
		o.buffer = buffer
	}
}

// formats are the format codes of a Bind: none for all text, one for all, or one each.
type formats []int16

func (f formats) at(i int) int16 {
	if len(f) == 0 {
		return pgproto3.TextFormat
	}
	return f[min(i, len(f)-1)]
}

// rowDescription returns a message that lasts until the next call.
func (o *output) rowDescription(columns []vector.Column, f formats) *pgproto3.RowDescription {
	fields := slices.Grow(o.described.Fields[:0], len(columns))[:len(columns)]
	for i, column := range columns {
		fields[i] = pgproto3.FieldDescription{
			Name:                 append(fields[i].Name[:0], column.Name...),
			TableOID:             column.Origin.Relation,
			TableAttributeNumber: column.Origin.Number,
			DataTypeOID:          column.Type.Kind.OID(),
			DataTypeSize:         column.Type.Kind.Size(),
			TypeModifier:         column.Type.Typmod(),
			Format:               f.at(i),
		}
	}
	o.described.Fields = fields
	return &o.described
}

// errorResponse gives the position in characters of source, which is what psql's caret counts.
func errorResponse(severity string, e *sqlerr.Error, source string) *pgproto3.ErrorResponse {
	response := &pgproto3.ErrorResponse{
		Severity:            severity,
		SeverityUnlocalized: severity,
		Code:                e.Code,
		Message:             field(e.Message),
		Detail:              field(e.Detail),
		Hint:                field(e.Hint),
		Where:               field(e.Where),
		SchemaName:          e.Schema,
		TableName:           e.Table,
		ColumnName:          e.Column,
		ConstraintName:      e.Constraint,
		Routine:             e.Routine,
	}
	if offset := int(e.Pos) - 1; offset >= 0 && offset <= len(source) {
		response.Position = int32(utf8.RuneCountInString(source[:offset]) + 1)
	}
	return response
}

// field makes text that may quote bad input safe to send: a NUL would end the field early.
func field(text string) string {
	const replacement = string(utf8.RuneError)
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", replacement), replacement)
}

func noticeResponse(notice *sqlerr.Error, source string) *pgproto3.NoticeResponse {
	severity := "NOTICE"
	if notice.IsWarning() {
		severity = "WARNING"
	}
	return (*pgproto3.NoticeResponse)(errorResponse(severity, notice, source))
}
