package httpapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/vector/jsonb"
)

const (
	maxQueryBytes = 16 << 20
	// heldBytes is how much of a result waits for the statement's outcome, which decides the status.
	heldBytes = 1 << 20
)

// A question is a statement with its arguments.
type question struct {
	SQL    string            `json:"sql"`
	Params []json.RawMessage `json:"params"`
}

var questionFormats = map[string]func([]byte) (question, error){
	"application/sql":  func(text []byte) (question, error) { return question{SQL: string(text)}, nil },
	"application/json": questionFromJSON,
}

func questionFromJSON(text []byte) (q question, err error) {
	// These come first, as the library would replace what is not Unicode, and stop at the first value.
	if err := form.CheckEncoding(text); err != nil {
		return q, err
	}
	if err := jsonb.Validate(text); err != nil {
		return q, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if decoder.DisallowUnknownFields(); decoder.Decode(&q) != nil {
		return q, sqlerr.New(pgerrcode.ProtocolViolation, `the body must be an object with the text "sql" and, if it has parameters, the array "params"`)
	}
	return q, nil
}

func (x *exchange) readQuestion() (q question, err error) {
	parse, err := byMediaType(x, questionFormats)
	if err != nil {
		return q, err
	}
	body, err := x.body(maxQueryBytes)
	if err != nil {
		return q, err
	}
	text, err := io.ReadAll(body)
	if err != nil {
		return q, err
	}
	return parse(bytes.TrimPrefix(text, []byte(record.ByteOrderMark)))
}

func (x *exchange) query() error {
	q, err := x.readQuestion()
	if err != nil {
		return err
	}
	x.sql = q.SQL
	r := &result{exchange: x, text: []byte{'{'}}
	tag, err := x.run(q, r)
	if err != nil && !x.started {
		return err
	}
	return r.finish(tag, err)
}

// run commits one statement, and returns its command tag.
func (x *exchange) run(q question, client session.Client) (tag string, err error) {
	if err := x.session.Prepare("", q.SQL, nil); err != nil {
		return "", err
	}
	prepared, err := x.session.Prepared("")
	if err != nil || prepared.Statement == nil {
		return "", sqlerr.New(pgerrcode.SyntaxError, "the request has no statement")
	}
	args, err := x.decodeArgs(q.Params, prepared.Params)
	if err != nil {
		return "", err
	}
	if tag, err = x.session.Execute(x.ctx, prepared.Statement, args, client); err != nil {
		return "", err
	}
	if x.session.Status() != session.Idle {
		return "", sqlerr.Unsupported("a transaction block over HTTP").WithHint("Each request is a transaction of its own.")
	}
	return tag, x.session.Sync(x.ctx, client)
}

// decodeArgs reads them as the fields of one row.
func (x *exchange) decodeArgs(values []json.RawMessage, kinds []vector.Kind) ([]*vector.Vector, error) {
	if len(values) != len(kinds) {
		return nil, sqlerr.New(pgerrcode.ProtocolViolation, "the request supplies %d parameters, but the statement requires %d", len(values), len(kinds))
	}
	if len(kinds) == 0 {
		return nil, nil
	}
	columns, fields := make([]vector.Column, len(kinds)), make([]string, len(kinds))
	for i, kind := range kinds {
		columns[i] = vector.Column{Name: fmt.Sprint("$", i+1), Type: kind.Type()}
		fields[i] = fmt.Sprintf(`"$%d":%s`, i+1, values[i])
	}
	line := []byte("{" + strings.Join(fields, ",") + "}")
	jsonl.JoinLines(line)
	row, fault := jsonl.NewDecoder(columns, vector.Positions(len(columns)), x.session.Zone()).Decode(line)
	if fault != nil {
		return nil, fault.Err.WithWhere("parameter %s", fault.Column)
	}
	return row.Columns, nil
}
