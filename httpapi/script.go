package httpapi

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/vector/jsonb"
)

var (
	errScriptParams = sqlerr.New(pgerrcode.ProtocolViolation, "a script takes no parameters").WithHint("Post one statement to /v1/query.")
	errOpenBlock    = sqlerr.New(pgerrcode.ActiveSQLTransaction, "the script ended inside a transaction block, which is rolled back").
			WithHint("Put COMMIT in the same script as BEGIN.")
)

// A transcript tells what a script's statements produce as it happens, with a JSON object on each line.
type transcript struct {
	trickle
	values []form.Formatter
	text   []byte
	// hasRows says that some have come since the last emission ended.
	hasRows bool
}

// script commits each statement by itself, as psql does, and stops at the first error.
func (x *exchange) script() error {
	q, err := x.readQuestion()
	if err != nil {
		return err
	}
	if len(q.Params) > 0 {
		return errScriptParams
	}
	x.sql = q.SQL
	statements, err := x.session.ParseFile(q.SQL)
	if err != nil {
		return err
	}
	t := &transcript{trickle: trickle{exchange: x, filler: []byte("{}\n")}}
	err = t.runAll(statements)
	if err != nil {
		t.add("error", reportOf(x.explain(err), x.sql))
	}
	if t.isCut {
		return err
	}
	return x.send(t.text, grace)
}

func (t *transcript) runAll(statements []*session.Statement) error {
	defer t.stop()
	if err := t.start("application/jsonl", nil); err != nil {
		return err
	}
	for _, statement := range statements {
		tag, err := t.session.Execute(t.ctx, statement, nil, t)
		if err != nil {
			return err
		}
		if err := t.session.Sync(t.ctx, t); err != nil {
			return err
		}
		t.add("command", tag)
		if err := t.flush(); err != nil {
			return err
		}
	}
	if t.session.Status() != session.Idle {
		return errOpenBlock
	}
	return nil
}

func (t *transcript) Columns(columns []vector.Column, continuous bool) error {
	t.values, t.hasRows = make([]form.Formatter, len(columns)), false
	for i, column := range columns {
		t.values[i] = quotedText(column.Type.Kind, t.session.Zone())
	}
	if !continuous {
		t.add("columns", reportColumns(columns))
		return nil
	}
	t.text = append(appendJSON(t.text, map[string]any{"columns": reportColumns(columns), "continuous": true}), '\n')
	return t.flush()
}

// quotedText writes a value's text form as a JSON string, so that no client rounds it.
func quotedText(kind vector.Kind, zone *datetime.Zone) form.Formatter {
	format := form.TextFormatter(kind, zone)
	var text []byte
	return func(dst []byte, v *vector.Vector, row int) []byte {
		if v.IsNull(row) {
			return append(dst, "null"...)
		}
		text = format(text[:0], v, row)
		return jsonb.AppendQuoted(dst, text)
	}
}

func (t *transcript) Rows(b *vector.Batch) error {
	t.hasRows = true
	if t.text = append(appendRows(append(t.text, `{"rows":[`...), t.values, b), "]}\n"...); len(t.text) < flushSize {
		return nil
	}
	return t.flush()
}

func (t *transcript) Emitted() error {
	if !t.hasRows {
		return nil
	}
	t.text, t.hasRows = append(t.text, `{"emitted":true}`+"\n"...), false
	return t.flush()
}

func (t *transcript) Notice(notice *sqlerr.Error) error {
	t.add("notice", reportOf(notice, t.sql))
	return t.flush()
}

func (t *transcript) add(key string, value any) {
	t.text = append(appendJSON(t.text, map[string]any{key: value}), '\n')
}

func (t *transcript) flush() error {
	text := t.text
	t.text = text[:0]
	return t.writeLines(text)
}
