package pgcdc

import (
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// fullBytes bounds the text of a change whose rows are wide.
const fullBytes = 4 << 20

// changes gathers rows from the text of their values.
type changes struct {
	exec.Change
	columns []vector.Column
	parsers []form.Parser
	bytes   int
}

func newChanges(given spec.Spec) *changes {
	c := &changes{columns: given.Columns}
	c.Rows, c.Unchanged = vector.NewBatch(vector.Kinds(given.Columns)), make([]vector.Bitmap, len(given.Columns))
	for _, declared := range given.Columns {
		c.parsers = append(c.parsers, form.TextParser(declared.Type, given.Zone))
	}
	return c
}

func (c *changes) reset() {
	c.Rows.Reset()
	clear(c.Unchanged)
	c.Truncate, c.bytes = false, 0
}

func (c *changes) isFull() bool { return c.Rows.Len >= vector.BatchRows || c.bytes >= fullBytes }

// add takes a value for each declared column, which is nil for NULL.
func (c *changes) add(values [][]byte, weight int64) error {
	for i, v := range c.Rows.Columns {
		if values[i] == nil {
			v.AppendNull()
			continue
		}
		word, err := c.parsers[i](v, values[i])
		if err != nil {
			return sqlerr.From(err).WithWhere("column %q of a row from PostgreSQL", c.columns[i].Name)
		}
		v.AppendWord(word)
		c.bytes += len(values[i])
	}
	c.Rows.Len, c.Rows.Weights = c.Rows.Len+1, append(c.Rows.Weights, weight)
	return nil
}
