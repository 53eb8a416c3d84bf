package postgres

import (
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
)

func (l *lowerer) setStatement(n *node) ast.Statement {
	if name := n.str("name"); n.str("kind") == "VAR_SET_MULTI" && name != "TRANSACTION SNAPSHOT" {
		return &ast.SetTransaction{Modes: each(n.get("args"), l.transactionMode), Session: name != "TRANSACTION"}
	}
	return l.set(n)
}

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
	case "VAR_SET_DEFAULT":
		set.Reset, set.ToDefault = true, true
	case "VAR_RESET":
		set.Reset = true
	case "VAR_RESET_ALL":
		set.Name, set.Reset = "all", true
	case "VAR_SET_MULTI":
		l.refuse(nil, "SET %s", strings.ToUpper(set.Name))
	default:
		l.refuse(nil, "SET FROM CURRENT")
	}
	return set
}

func (l *lowerer) transactionMode(n *node) ast.Mode {
	mode := l.option(n)
	if mode.Value == "serializable" {
		l.refuse(n, "isolation level SERIALIZABLE")
	}
	return ast.Mode{Setting: mode.Name, Value: mode.Value}
}

func (l *lowerer) transaction(n *node) ast.Statement {
	switch action := strings.TrimPrefix(n.str("kind"), "TRANS_STMT_"); action {
	case "BEGIN":
		return &ast.Transaction{Action: action, Modes: each(n.get("options"), l.transactionMode)}
	case "START":
		return &ast.Transaction{Action: "START TRANSACTION", Modes: each(n.get("options"), l.transactionMode)}
	case "COMMIT", "ROLLBACK":
		return &ast.Transaction{Action: action, Chain: n.flag("chain")}
	case "SAVEPOINT", "RELEASE", "ROLLBACK_TO":
		return &ast.Savepoint{Action: strings.TrimSuffix(action, "_TO"), Name: n.str("savepoint_name")}
	}
	l.refuse(nil, "a prepared transaction")
	return nil
}

// prepare leaves the statement to package streaming.
func (l *lowerer) prepare(n *node) *ast.Prepare {
	n.get("query").accept()
	return &ast.Prepare{Name: n.str("name"), Params: each(n.get("argtypes"), l.typeName)}
}
