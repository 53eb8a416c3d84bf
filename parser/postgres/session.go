package postgres

import (
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
)

func (l *lowerer) set(n *node) *ast.Set {
	set := &ast.Set{Name: strings.ToLower(n.str("name")), Local: n.flag("is_local")}
	switch n.str("kind") {
	case "VAR_SET_VALUE":
		values := each(n.get("args"), l.optionValue)
		if set.Name == "search_path" { // a list of names, which may hold commas
			for i, value := range values {
				values[i] = QuoteIdent(value)
			}
		}
		set.Value = strings.Join(values, ", ")
	case "VAR_SET_DEFAULT", "VAR_RESET":
		set.Reset = true
	case "VAR_RESET_ALL":
		set.Name, set.Reset = "all", true
	case "VAR_SET_MULTI":
		l.setTransaction(set, n.get("args"))
	default:
		l.refuse(nil, "SET FROM CURRENT")
	}
	return set
}

// setTransaction lowers SET TRANSACTION and SET SESSION CHARACTERISTICS to the setting that they change.
func (l *lowerer) setTransaction(set *ast.Set, modes *node) {
	prefix := "default_"
	switch set.Name {
	case "transaction":
		prefix, set.Local = "", true
	case "transaction snapshot":
		l.refuse(nil, "SET TRANSACTION SNAPSHOT")
		return
	}
	switch isolation, readOnly := l.transactionModes(modes); {
	case readOnly != "":
		set.Name, set.Value = prefix+"transaction_read_only", readOnly
		if isolation != "" {
			set.Also = &ast.Set{Name: prefix + "transaction_isolation", Value: isolation, Local: set.Local}
		}
	case isolation != "":
		set.Name, set.Value = prefix+"transaction_isolation", isolation
	default:
		l.refuse(modes, "NOT DEFERRABLE by itself")
	}
}

// transactionModes returns the level, and "on" or "off"; either is empty if it is not written.
func (l *lowerer) transactionModes(modes *node) (isolation, readOnly string) {
	for n := range modes.items() {
		switch mode := l.option(n); {
		case mode.Value == "serializable":
			l.refuse(n, "isolation level SERIALIZABLE")
		case mode.Name == "transaction_isolation":
			isolation = mode.Value
		case mode.Name == "transaction_read_only" && mode.Value == "1":
			readOnly = "on"
		case mode.Name == "transaction_read_only":
			readOnly = "off"
		case mode.Value == "1":
			l.refuse(n, "DEFERRABLE")
		}
	}
	return isolation, readOnly
}

var transactionActions = map[string]string{
	"TRANS_STMT_BEGIN": "BEGIN", "TRANS_STMT_START": "START TRANSACTION",
	"TRANS_STMT_COMMIT": "COMMIT", "TRANS_STMT_ROLLBACK": "ROLLBACK",
}

func (l *lowerer) transaction(n *node) *ast.Transaction {
	kind := n.str("kind")
	action, ok := transactionActions[kind]
	switch {
	case strings.Contains(kind, "PREPARE"):
		l.refuse(nil, "a prepared transaction")
	case !ok:
		l.refuse(nil, "SAVEPOINT")
	}
	isolation, readOnly := l.transactionModes(n.get("options"))
	return &ast.Transaction{Action: action, ReadOnly: readOnly == "on", Isolation: isolation}
}
