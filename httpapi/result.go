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
	values  []form.Formatter // nil until Columns
	hasRows bool
}

type columnReport struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

func reportColumns(columns []vector.Column) []columnReport {
	reports := make([]columnReport, len(columns))
	for i, column := range columns {
		reports[i] = columnReport{column.Name, column.Type.String()}
	}
	return reports
}

// appendRows appends them as arrays, with commas between.
func appendRows(dst []byte, values []form.Formatter, b *vector.Batch) []byte {
	for row := range b.Len {
		if row > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, '[')
		for i, column := range b.Columns {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = values[i](dst, column, row)
		}
		dst = append(dst, ']')
	}
	return dst
}

func (r *result) Columns(columns []vector.Column, continuous bool) error {
	if continuous {
		return sqlerr.Unsupported("a continuous query at /v1/query").WithHint("Post it to /v1/script, or follow a materialized view at /v1/changes/NAME.")
	}
	r.values = make([]form.Formatter, len(columns))
	for i, column := range columns {
		r.values[i] = form.NewJSONWriter(column.Type.Kind, r.session.Zone()).Append
	}
	r.text = append(appendJSON(append(r.text, `"columns":`...), reportColumns(columns)), `,"rows":[`...)
	return nil
}

func (r *result) Rows(b *vector.Batch) error {
	if r.hasRows {
		r.text = append(r.text, ',')
	}
	text := appendRows(r.text, r.values, b)
	if r.text, r.hasRows = text, true; len(text) < heldBytes {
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
