package httpapi

import (
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// A result writes a statement's as one JSON object.
type result struct {
	*exchange
	text    []byte
	values  []*form.JSONWriter // nil until Columns
	hasRows bool
}

type columnReport struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

func (r *result) Columns(columns []vector.Column, continuous bool) error {
	if continuous {
		return sqlerr.Unsupported("a continuous query over HTTP").WithHint("Create a materialized view of it, and follow that at /v1/changes/NAME.")
	}
	reports := make([]columnReport, len(columns))
	r.values = make([]*form.JSONWriter, len(columns))
	for i, column := range columns {
		reports[i], r.values[i] = columnReport{column.Name, column.Type.String()}, form.NewJSONWriter(column.Type.Kind, r.session.Zone())
	}
	r.text = append(appendJSON(append(r.text, `"columns":`...), reports), `,"rows":[`...)
	return nil
}

func (r *result) Rows(b *vector.Batch) error {
	text := r.text
	for row := range b.Len {
		if r.hasRows {
			text = append(text, ',')
		}
		text, r.hasRows = append(text, '['), true
		for i, column := range b.Columns {
			if i > 0 {
				text = append(text, ',')
			}
			text = r.values[i].Append(text, column, row)
		}
		text = append(text, ']')
	}
	if r.text = text; len(text) < heldBytes {
		return nil
	}
	r.text = text[:0]
	return r.write(text)
}

// finish sends the rest. An error that has come too late for the status goes at the end of an object that is never closed.
func (r *result) finish(tag string, err error) error {
	if r.values != nil {
		r.text = append(r.text, "],"...)
	}
	if err != nil {
		_ = r.send(appendJSON(append(r.text, `"error":`...), reportOf(r.explain(err), r.sql)), grace) // the transfer is broken either way
		return err
	}
	if r.notices != nil {
		r.text = append(appendJSON(append(r.text, `"notices":`...), r.notices), ',')
	}
	return r.write(append(appendJSON(append(r.text, `"command":`...), tag), "}\n"...))
}
