package session

import (
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/parser/ast"
)

// isQuery reports whether a statement fixes its transaction's isolation level, and under REPEATABLE READ its epoch.
func isQuery(tree ast.Statement) bool {
	switch tree.(type) {
	case *ast.Transaction, *ast.SetTransaction, *ast.Savepoint, *ast.Set, *ast.Show, *ast.Fetch, *ast.Unlisten:
		return false
	}
	return true
}

// pin returns the state that the statement reads: the latest, unless its transaction keeps to one.
func (x *execution) pin(txn *transaction) *runtime.State {
	if x.isQuery && !txn.queried {
		if txn.queried = true; x.Setting(setting.Isolation) == setting.RepeatableRead {
			txn.snapshot = x.runtime.Pin()
		}
	}
	if txn.snapshot != nil {
		return x.runtime.PinAgain(txn.snapshot)
	}
	return x.runtime.Pin()
}
