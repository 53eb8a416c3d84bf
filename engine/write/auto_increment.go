package write

import (
	"slices"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/vector"
)

func autoIncremented(target bind.Target) (places []int) {
	for i, column := range target.Columns() {
		if column.Identity == ast.AutoIncrement && !target.Updated {
			places = append(places, i)
		}
	}
	return places
}

// autoIncrement numbers the NULLs that are given for AUTO_INCREMENT columns, each after all the values before it.
func (c *completer) autoIncrement(b *vector.Batch) error {
	for _, i := range c.counted {
		given, filled := b.Columns[i], vector.New(b.Columns[i].Kind)
		var greatest int64
		for row := range b.Len {
			if !given.IsNull(row) {
				greatest = max(greatest, given.Words[row])
				filled.AppendWord(given.Words[row])
				continue
			}
			c.runtime.DrawThrough(c.object, c.given[i], greatest)
			number, err := c.Work().Draw(c.object, c.given[i], 1)
			if err != nil {
				return err
			}
			filled.AppendWord(number.Words[0])
		}
		c.runtime.DrawThrough(c.object, c.given[i], greatest)
		b.Columns = slices.Clone(b.Columns)
		b.Columns[i] = filled
	}
	return nil
}
