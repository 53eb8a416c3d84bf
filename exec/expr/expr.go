// Package expr types scalar expressions and evaluates them a batch at a time.
//
// A Builder makes typed trees by PostgreSQL's rules, inserting every cast. A tree is plain data:
// stored views keep it as JSON, and name a function by its name and the kinds of its arguments.
// Compile turns trees into a Program, which picks each kernel once.
//
// Package builtin defines the functions and casts, on the drivers of package kernel. A new kind needs
// its category and order in builtin/kinds.go; it then has comparisons, IN, and casts to and from text.
package expr

import (
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/exec/udf"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// An Op is the sort of node that an Expr is.
type Op string

// The nodes.
const (
	OpColumn   Op = "column"   // the input column numbered Index
	OpConstant Op = "constant" // the one row of Value
	OpParam    Op = "param"    // parameter Index, from 0, of a statement that is only being described; or a Variable
	OpCall     Op = "call"     // the function or operator Name
	OpCast     Op = "cast"     // Args[0] as Type
	OpAnd      Op = "and"
	OpOr       Op = "or"
	OpCase     Op = "case" // Args are condition, result, condition, result, ..., else
	OpCoalesce Op = "coalesce"
)

// An Expr is an immutable, typed expression.
type Expr struct {
	Op    Op
	Type  vector.Type
	Index int            `json:",omitempty"`
	Name  string         `json:",omitempty"`
	Value *vector.Vector `json:",omitempty"`
	Args  []*Expr        `json:",omitempty"`
	// Go is set in a call of a function that a Go program has registered.
	Go *udf.Function `json:",omitempty"`
	// Catalog is the statement's, in a call of a function that reads it. Such a call is never stored.
	Catalog kernel.Catalog `json:"-"`
	// Variable is set in an OpParam of a plan for many executions. Such a plan is never stored.
	Variable *Variable `json:"-"`
	// Pos is where errors about this node point while it is being built. Equal ignores it.
	Pos sqlerr.Pos `json:"-"`
}

// Column returns a reference to an input column.
func Column(index int, t vector.Type) *Expr { return &Expr{Op: OpColumn, Type: t, Index: index} }

// Constant returns the one row of value as an expression.
func Constant(value *vector.Vector) *Expr {
	return &Expr{Op: OpConstant, Type: value.Kind.Type(), Value: value}
}
