package session

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

const (
	isolationSetting = "transaction_isolation"
	repeatableRead   = "repeatable read"
)

var acceptIsolation = oneOf("read committed", "read uncommitted", repeatableRead)

// isQuery reports whether a statement fixes its transaction's isolation level, and under REPEATABLE READ its epoch.
func isQuery(tree ast.Statement) bool {
	switch tree.(type) {
	case *ast.Transaction, *ast.Set, *ast.Show, *ast.Deallocate:
		return false
	}
	return true
}

// pin returns the state that the statement reads: the latest, unless its transaction keeps to one.
func (x *execution) pin(txn *transaction) *runtime.State {
	if x.isQuery && !txn.queried {
		if txn.queried = true; x.Setting(isolationSetting) == repeatableRead {
			txn.snapshot = x.runtime.Pin()
		}
	}
	if txn.snapshot != nil {
		return x.runtime.PinAgain(txn.snapshot)
	}
	return x.runtime.Pin()
}

func (x *execution) setIsolation(level string) error {
	if x.txn.queried && !strings.EqualFold(level, x.Setting(isolationSetting)) {
		return sqlerr.New(pgerrcode.ActiveSQLTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query")
	}
	return x.assign(isolationSetting, level, true)
}
