package httpapi

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/engine/subscription"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

const (
	// The first columns of a subscription.
	epochColumn, opColumn = 0, 1
	progressOp            = "p"
	// Each row starts so, but for the first of an event, in which a bracket takes the comma's place.
	firstRow, laterRow = "data: [", "data: ,"
)

// events sends a subscription with one event for each epoch. A client drops an event that is cut short, and keeps
// the ID of the one before, so it never has a part of an epoch.
type events struct {
	trickle
	rows *jsonl.Writer
	// after is the ID that the client has come back with, if any.
	after string
	// kind is that of the next event, and inEvent says that it has begun.
	kind    string
	inEvent bool
	text    []byte
	encoded []byte
}

func (x *exchange) follow() error {
	if x.request.Method == http.MethodHead { // which would never end
		return sqlerr.Unsupported("HEAD")
	}
	e := &events{trickle: trickle{exchange: x, filler: []byte(": keep-alive\n")}, kind: "changes"}
	sql, snapshot, err := e.subscription()
	if err != nil {
		return err
	}
	if snapshot {
		e.kind = "snapshot"
	}
	_, err = x.run(question{SQL: sql}, e)
	e.stop()
	switch {
	case !x.started || e.inEvent || e.isCut:
		return err
	case err != nil:
		e.add("failure", reportOf(x.explain(err), ""))
	default:
		e.add("end", struct{}{})
	}
	return x.send(e.text, grace)
}

// subscription returns the statement that a request asks for. Only a quoted name and a number come from the request.
func (e *events) subscription() (sql string, snapshot bool, err error) {
	name, options, err := e.target()
	snapshot = true
	if err := cmp.Or(err, option.Apply(options, map[string]option.Setter{"after": option.String(&e.after), "snapshot": option.Flag(&snapshot)})); err != nil {
		return "", false, err
	}
	if sql = parser.QuoteIdent(name.Name); name.Schema != "" {
		sql = parser.QuoteIdent(name.Schema) + "." + sql
	}
	if e.after = cmp.Or(e.request.Header.Get("Last-Event-ID"), e.after); e.after != "" {
		epoch, err := strconv.ParseUint(e.after, 10, 63)
		if err != nil {
			return "", false, sqlerr.New(pgerrcode.InvalidParameterValue, "%.40q is not the ID of an event", e.after)
		}
		sql, snapshot = fmt.Sprint(sql, " AFTER ", epoch), false
	}
	// A role's own dialect would take a quoted name for something else.
	_, err = e.run(question{SQL: "SET sql_dialect = 'postgres'"}, e.exchange)
	return fmt.Sprintf("SUBSCRIBE TO %s WITH (snapshot = %t, progress = true)", sql, snapshot), snapshot, err
}

func (e *events) Columns(columns []vector.Column, _ bool) error {
	e.rows = jsonl.NewWriter(columns[opColumn:], e.session.Zone())
	var first []byte
	if e.after != "" { // each stream starts with an empty ID, which a notice or failure would make the client's position
		first = fmt.Appendf(nil, "id: %s\n\n", e.after)
	}
	return e.start("text/event-stream", first)
}

func (e *events) Rows(b *vector.Batch) error {
	if string(b.Columns[opColumn].Bytes(0)) == progressOp { // which comes by itself
		e.endEpoch(b.Columns[epochColumn].Words[0])
		return nil
	}
	e.encoded = e.encode(e.encoded[:0], b)
	return e.addRows(e.encoded)
}

// SharedRows implements session.Sharer.
func (e *events) SharedRows(shared *subscription.Shared) error {
	return e.addRows(shared.Encoded("events "+e.session.Setting(setting.TimeZone), func() []byte { return e.encode(nil, shared.Rows) }))
}

func (e *events) encode(dst []byte, b *vector.Batch) []byte {
	shown := b.With(b.Columns[opColumn:])
	for row := range b.Len {
		dst = e.rows.AppendRow(append(dst, laterRow...), &shown, row)
	}
	return dst
}

func (e *events) addRows(lines []byte) error {
	if !e.inEvent {
		e.begin()
		lines = lines[len(laterRow):]
	}
	if e.text = append(e.text, lines...); len(e.text) < flushSize {
		return nil
	}
	return e.Emitted()
}

func (e *events) begin() {
	e.text, e.inEvent = fmt.Appendf(e.text, "event: %s\n%s", e.kind, firstRow), true
}

// endEpoch moves the client's position, even if there is nothing to show.
func (e *events) endEpoch(epoch int64) {
	if e.inEvent {
		e.text = append(e.text, "data: ]\n"...)
	} else if e.kind == "snapshot" {
		e.begin()
		e.text = append(e.text, "]\n"...)
	}
	e.text, e.kind, e.inEvent = fmt.Appendf(e.text, "id: %d\n\n", epoch), "changes", false
}

// add must come between epochs.
func (e *events) add(kind string, value any) {
	e.text = append(appendJSON(fmt.Appendf(e.text, "event: %s\ndata: ", kind), value), "\n\n"...)
}

func (e *events) Notice(notice *sqlerr.Error) error {
	e.add("notice", reportOf(notice, ""))
	return e.Emitted()
}

func (e *events) Emitted() error {
	text := e.text
	e.text = e.text[:0]
	return e.writeLines(text)
}
