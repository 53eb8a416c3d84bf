// Package write stages the rows of INSERT, UPDATE, DELETE and COPY in a transaction's pending work.
//
// A Writer completes rows with defaults, serial numbers and generated columns, checks them, and hands them over
// all at once. An update is a retraction and an addition. Change drives a Writer from a plan, and runs again if
// others have changed its rows meanwhile. This package commits nothing and speaks to no client.
package write

import (
	"context"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/claim"
	"github.com/streamsql/streamsql/engine/pending"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A Statement is the one that writes. What it reads may change at a Refresh, and at a Produce that commits earlier work.
type Statement interface {
	Context() context.Context
	Zone() *datetime.Zone
	// Work is its transaction's, and State what has been committed beneath that.
	Work() *pending.Work
	State() *runtime.State
	// Refresh has it read the latest state that it may.
	Refresh() error

	// BindChange and RulesFor may answer from a kept plan.
	BindChange(tree ast.Statement) (*bind.Change, error)
	RulesFor(target bind.Target) (Rules, error)
	// Produce runs a query. output borrows each batch.
	Produce(q *logical.Query, output func(*vector.Batch) error) error

	// MayRepeat reports whether it may run again on newer rows. If not, a conflict is the client's to handle.
	MayRepeat() bool
	// Claim waits until no other statement has been promised some rows.
	Claim(table catalog.ID, rows claim.Rows) (*claim.Claim, error)
}
