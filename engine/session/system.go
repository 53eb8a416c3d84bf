package session

import (
	"strings"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// scanViews gives the rows of streamsql.views, once each view has caught up.
func (x *execution) scanViews(columns []int) ([]relation.Chunk, error) {
	b := vector.NewBatch(vector.Kinds(catalog.Views.Shape()))
	name, kind, watermark, late, state, failure := b.Columns[0], b.Columns[1], b.Columns[2], b.Columns[3], b.Columns[4], b.Columns[5]
	for _, stored := range x.state.Flows() {
		viewErr := x.awaitView(stored.Flow)
		if err := x.ctx.Err(); err != nil {
			return nil, err
		}
		status := stored.Flow.Status()
		name.AppendString(stored.Object.Name)
		kind.AppendString(stored.Object.Noun())
		if watermark.AppendWord(status.Watermark); status.Watermark == window.Start {
			watermark.SetNull(b.Len)
		}
		late.AppendWord(status.LateRows)
		state.AppendWord(status.StateRows)
		if viewErr == nil {
			failure.AppendNull()
		} else {
			failure.AppendString(summarize(sqlerr.From(viewErr)))
		}
		b.Len++
	}
	rows := b.With(b.Pick(columns, nil))
	return []relation.Chunk{{Len: b.Len, Read: func() (*vector.Batch, error) { return &rows, nil }}}, nil
}

func summarize(err *sqlerr.Error) string {
	parts := []string{err.Message}
	for _, part := range []string{err.Detail, err.Where} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ": ")
}
