package write

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// A completer makes whole rows from the columns that a statement gives, and checks each by itself.
type completer struct {
	Statement
	runtime *runtime.Runtime
	object  *catalog.Object
	Rules
	// locate, if set, says where a row of the batch came from.
	locate func(row int) string
}

// Rules say how the rows of a target are completed and checked. A kept plan keeps them.
type Rules struct {
	given    []int
	numbered []int // the serial and identity columns that are not given
	counted  []int // the places among the given columns of those with AUTO_INCREMENT
	// Each is nil if it would do nothing.
	defaults, formulas, violations *expr.Program
}

func newCompleter(s Statement, target bind.Target) (*completer, error) {
	rules, err := s.RulesFor(target)
	return &completer{Statement: s, runtime: s.Work().Runtime, object: target.Object, Rules: rules}, err
}

// Compile returns the rules of a target.
func Compile(b *bind.Binder, target bind.Target) (Rules, error) {
	o := target.Object
	r := Rules{given: target.Given, numbered: target.Numbered(), counted: autoIncremented(target)}
	defaults, err := b.Completion(target)
	if defaults != nil && err == nil {
		r.defaults, err = expr.Compile(defaults, b.Zone)
	}
	if o.HasFormulas() && err == nil {
		r.formulas, err = compileFormulas(o)
	}
	if err != nil {
		return r, err
	}
	violations, err := b.Violations(o)
	if violations != nil && err == nil {
		r.violations, err = expr.Compile(violations, b.Zone)
	}
	return r, err
}

// compileFormulas uses the relation's own zone, so that a generated value does not depend on who writes the row.
func compileFormulas(o *catalog.Object) (*expr.Program, error) {
	zone, err := datetime.LoadZone(o.Zone)
	if err != nil {
		return nil, err
	}
	return expr.Compile(o.Formulas(), zone)
}

// complete returns rows that last until the next call, and as long as given does.
func (c *completer) complete(given *vector.Batch) (b *vector.Batch, err error) {
	b = &vector.Batch{Columns: slices.Clip(given.Columns), Len: given.Len}
	if err := c.autoIncrement(b); err != nil {
		return nil, err
	}
	for _, column := range c.numbered {
		numbers, err := c.Work().Draw(c.object, column, b.Len)
		if err != nil {
			return nil, err
		}
		b.Columns = append(b.Columns, numbers)
	}
	for _, program := range []*expr.Program{c.defaults, c.formulas} {
		if program == nil {
			continue
		}
		if b.Columns, err = program.Run(new(*b)); err != nil {
			return nil, err
		}
	}
	return b, c.check(b)
}

// check reports the first row that breaks a rule, and the first rule that it breaks.
func (c *completer) check(b *vector.Batch) error {
	var failure *sqlerr.Error
	first := b.Len
	for i, column := range b.Columns {
		if row, err := relation.CheckColumn(c.object, i, column); err != nil && row < first {
			first, failure = row, err
		}
	}
	if c.violations != nil {
		violations, err := c.violations.Run(b)
		if err != nil {
			return err
		}
		for i, violated := range violations {
			if row := slices.Index(violated.Words[:first], 1); row >= 0 {
				first, failure = row, sqlerr.New(pgerrcode.CheckViolation,
					"new row for relation %q violates check constraint %q", c.object.Name, c.object.Checks[i].Name).
					About(sqlerr.Subject{Schema: c.object.Schema, Table: c.object.Name, Constraint: c.object.Checks[i].Name})
			}
		}
	}
	if failure == nil {
		return nil
	}
	if c.locate != nil {
		failure = failure.WithWhere("%s", c.locate(first))
	}
	return failure.WithDetail("Failing row contains (%s).", form.DescribeRow(b, first, c.Zone()))
}
