package streamsql

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/streamsql/streamsql/internal/sqltext"
	"github.com/streamsql/streamsql/sqlerr"
)

// A Flow is a piece of query with no source of its own. The zero Flow passes its rows on, and each method returns a
// longer one. A flow never changes, so it may be shared, and used with any relation of any DB.
//
// It stands for SQL, and gets the plan that this would. Arguments are as for [DB.Exec], and a [Name] may be one too.
// They are numbered from $1 in each step, and copied when it is made. A mistake is reported when the flow is used.
type Flow struct {
	steps []sqltext.Step
	err   error
}

// A Name is an argument of a flow that stands for a column or a relation, and not for a value.
type Name string

func asName(arg any) (string, bool) {
	name, ok := arg.(Name)
	return string(name), ok
}

// Then gives the flow's rows to another.
func (f Flow) Then(next Flow) Flow {
	return Flow{slices.Concat(f.steps, next.steps), cmp.Or(f.err, next.err)}
}

// with adds the step that build makes of some SQL, once that has its arguments.
func (f Flow) with(sql string, args []any, build func(sql string) sqltext.Step) Flow {
	step, err := sqltext.NewStep(sql, args, asName, build)
	if err != nil {
		err = inGenerated(err, "flow step", sql)
	}
	return f.Then(Flow{[]sqltext.Step{step}, err})
}

// inGenerated says where an error is, in place of its position in SQL that the program has not seen.
func inGenerated(err error, noun, name string) error {
	located := sqlerr.From(err).WithWhere("%s %q", noun, name)
	located.Pos = 0
	return located
}

// Query adds any SELECT with no EMIT. It reads the flow's rows as the WITH query "input", and may join other relations.
func (f Flow) Query(sql string, args ...any) Flow { return f.with(sql, args, sqltext.Query) }

// Where keeps the rows for which a condition is true.
func (f Flow) Where(condition string, args ...any) Flow {
	return f.with(condition, args, sqltext.Where)
}

// Select computes a list of expressions for each row. It may have a * among them.
func (f Flow) Select(list string, args ...any) Flow { return f.with(list, args, sqltext.Select) }

// Tumble puts each row in one window, by a column that has its time. It adds window_start, window_end and window_time.
func (f Flow) Tumble(timeColumn string, size time.Duration) Flow {
	return f.with("$1, $2", []any{Name(timeColumn), size}, sqltext.Window("TUMBLE"))
}

// Hop is [Flow.Tumble] for windows that overlap: one starts every slide.
func (f Flow) Hop(timeColumn string, slide, size time.Duration) Flow {
	return f.with("$1, $2, $3", []any{Name(timeColumn), slide, size}, sqltext.Window("HOP"))
}

// Session is [Flow.Tumble] for windows of rows that agree in some columns, and are at most gap apart.
func (f Flow) Session(timeColumn string, gap time.Duration, partitionBy ...string) Flow {
	return f.with("$1, $2", []any{Name(timeColumn), gap}, sqltext.Window("SESSION", partitionBy...))
}

// Groups are a flow's rows, grouped.
type Groups struct {
	flow    Flow
	columns []string
}

// GroupBy groups the rows by some columns, such as window_start.
func (f Flow) GroupBy(column string, more ...string) Groups {
	return Groups{f, append([]string{column}, more...)}
}

// Select gives a row for each group: the columns that it is grouped by, and then a list of aggregates.
func (g Groups) Select(list string, args ...any) Flow {
	return g.flow.with(list, args, sqltext.GroupBy(g.columns))
}

// SQL returns the flow as a query over a relation. [Query] runs that as a snapshot, or with an EMIT clause after it.
func (f Flow) SQL(source string) (string, error) {
	if f.err != nil {
		return "", public(f.err)
	}
	return sqltext.Chain(source, f.steps), nil
}

// Run is [Query] for a flow over a relation, with EMIT ON WINDOW CLOSE: it yields each row once, when that is final.
// It is refused if rows could change. [Subscribe] to a [Flow.View] of such a flow.
func Run[T any](ctx context.Context, db *DB, source string, flow Flow) iter.Seq2[T, error] {
	sql, err := flow.SQL(source)
	if err != nil {
		return failing[T](err)
	}
	return Query[T](ctx, db, sql+" EMIT ON WINDOW CLOSE")
}
