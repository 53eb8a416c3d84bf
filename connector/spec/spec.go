// Package spec is what a connector is told about the stream, table or sink that it serves.
package spec

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jonboulle/clockwork"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A Spec is the same after a restart.
type Spec struct {
	// Options has none of those that the engine acts on, such as connector and on_error.
	Options []option.Option
	// Columns has none that is generated.
	Columns []vector.Column
	Zone    *datetime.Zone
	Clock   clockwork.Clock
	// Token is random capitals and digits, and marks what the object leaves outside the data directory as its own.
	Token string

	Key      []int  // a table's primary key
	Stored   bool   // the engine keeps a source's rows, so it reads none twice
	Anchor   []byte // from an exec.Anchored source; nil until CREATE has called it
	Updating bool   // a sink's rows can be retracted

	// Outwait, if set, repeats a step of a sink's workers until it succeeds or the sink is stopped.
	Outwait func(step func() error) error
	// Check returns the error for which the engine would refuse some rows of a Feed.
	Check func(*vector.Batch) error
}

// ErrUpdating refuses a sink that could not express a change to a row. The engine adds why they could change.
func ErrUpdating(sink string) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidObjectDefinition, "%s needs rows that never change", sink)
}

// ColumnNamed returns the position of a column, or -1.
func (s Spec) ColumnNamed(name string) int {
	return slices.IndexFunc(s.Columns, func(c vector.Column) bool { return c.Name == name })
}

// CheckNames refuses a sink that has two columns of one name.
func (s Spec) CheckNames() error {
	for i, column := range s.Columns {
		if s.ColumnNamed(column.Name) != i {
			return sqlerr.New(pgerrcode.DuplicateColumn, "column %q specified more than once", column.Name)
		}
	}
	return nil
}

// ColumnList returns a setter for names of columns, with commas between them, that keeps their positions in dst.
func (s Spec) ColumnList(dst *[]int) option.Setter {
	return func(o option.Option) *sqlerr.Error {
		for name := range strings.SplitSeq(o.Value, ",") {
			name = strings.TrimSpace(name)
			position := s.ColumnNamed(name)
			if position < 0 {
				var names []string
				for _, column := range s.Columns {
					names = append(names, column.Name)
				}
				return sqlerr.New(pgerrcode.UndefinedColumn, "column %q named in %s does not exist", name, o.Name).Suggest(name, names)
			}
			if slices.Contains(*dst, position) {
				return sqlerr.New(pgerrcode.DuplicateColumn, "column %q appears twice in %s", name, o.Name)
			}
			*dst = append(*dst, position)
		}
		return nil
	}
}
