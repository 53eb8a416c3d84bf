package sqltext

import "github.com/streamsql/streamsql/parser"

// A Step is a query with a gap for the relation that it reads.
//
// A stored definition is known again by its text, so what is built here must stay the same from release to release.
type Step struct {
	before, after string
	// own is the query as the program wrote it, if it wrote a whole one.
	own string
}

// NewStep inlines the arguments of some SQL, and has build make a step of that. The step is checked to be one whole
// query, so it cannot reach into the text around it.
func NewStep(sql string, args []any, name func(arg any) (string, bool), build func(sql string) Step) (Step, error) {
	sql, err := inline(sql, args, name)
	if err != nil {
		return Step{}, err
	}
	step := build(sql + "\n") // which ends a comment
	whole := step.over("input")
	for _, text := range []string{step.own, whole, "SELECT FROM (" + whole + ") AS input"} { // the last can have no EMIT or semicolon
		if _, err := parser.Parse(text); err != nil {
			return Step{}, err
		}
	}
	return step, nil
}

func (s Step) over(relation string) string { return s.before + relation + s.after }

// Chain returns the query in which the first step reads a relation, and each of the others the one before. They are
// subqueries, which the planner sees through: a window and the grouping after it become one operator.
func Chain(relation string, steps []Step) string {
	from := Names(relation)
	sql := "SELECT * FROM " + from
	for _, step := range steps {
		sql = step.over(from)
		from = "(" + sql + ")"
	}
	return sql
}

// Query returns the step of a whole one, which reads "input".
func Query(sql string) Step {
	return Step{"WITH input AS (SELECT * FROM ", " AS input) SELECT * FROM (" + sql + ") AS input", sql}
}

// Where returns the step of a condition.
func Where(condition string) Step {
	return Step{before: "SELECT * FROM ", after: " AS input WHERE " + condition}
}

// Select returns the step of a list of expressions.
func Select(list string) Step { return Step{before: "SELECT " + list + "FROM ", after: " AS input"} }

// GroupBy returns what makes the step of a list of aggregates.
func GroupBy(columns []string) func(list string) Step {
	return func(list string) Step {
		step := Select(Names(columns...) + ", " + list)
		step.after += " GROUP BY " + Names(columns...)
		return step
	}
}

// Window returns what makes the step of a window function, from its arguments after the relation.
func Window(function string, partitionBy ...string) func(args string) Step {
	partition := ""
	if len(partitionBy) > 0 {
		partition = " PARTITION BY " + Names(partitionBy...)
	}
	return func(args string) Step {
		return Step{before: "SELECT * FROM " + function + "(", after: partition + ", " + args + ")"}
	}
}
