package postgres

import (
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
)

func (l *lowerer) statement(n *node) ast.Statement {
	if access := l.access(n); access != nil {
		return access
	}
	switch n.kind {
	case "SelectStmt":
		if into := n.get("intoClause"); into != nil {
			return l.tableOf(into, n)
		}
		return &ast.Read{Query: l.query(n)}
	case "InsertStmt":
		return l.insert(n)
	case "UpdateStmt":
		return l.update(n)
	case "DeleteStmt":
		return &ast.Delete{Write: l.write(n), Using: l.fromList(n.get("usingClause")), Where: l.expr(n.get("whereClause"))}
	case "TruncateStmt":
		n.get("behavior") // CASCADE follows foreign keys, and there are none
		return &ast.Truncate{Tables: each(n.get("relations"), l.relation), RestartIdentity: n.flag("restart_seqs")}
	case "CopyStmt":
		if !n.flag("is_from") {
			return l.copyTo(n)
		}
		return l.copyFrom(n)
	case "DeclareCursorStmt":
		return l.declare(n)
	case "FetchStmt":
		return l.fetch(n)
	case "ClosePortalStmt":
		return &ast.Close{Cursor: n.str("portalname")}
	case "CreateStmt":
		return l.createTable(n)
	case "ViewStmt":
		return l.createView(n)
	case "CreateTableAsStmt":
		return l.createTableAs(n)
	case "IndexStmt":
		return l.withIndexHints(n, l.createIndex(n))
	case "VacuumStmt":
		return vacuum(n)
	case "CreateSchemaStmt":
		return &ast.CreateSchema{Name: ast.Ident{Name: n.str("schemaname")}, IfNotExists: n.flag("if_not_exists"), Owner: roleName(n.get("authrole"))}
	case "CreateFunctionStmt":
		return l.createFunction(n)
	case "AlterTableStmt":
		return l.alterTable(n)
	case "RenameStmt":
		return l.rename(n)
	case "CommentStmt":
		return l.comment(n)
	case "DropStmt":
		return l.drop(n)
	case "VariableSetStmt":
		return l.setStatement(n)
	case "VariableShowStmt":
		return &ast.Show{Name: strings.ToLower(n.str("name"))}
	case "ExplainStmt":
		return l.explain(n)
	case "TransactionStmt":
		return l.transaction(n)
	case "PrepareStmt":
		return l.prepare(n)
	case "ExecuteStmt":
		return &ast.Execute{Name: n.str("name"), Args: l.exprs(n.get("params"))}
	case "DiscardStmt":
		return &ast.Discard{What: strings.TrimPrefix(n.str("target"), "DISCARD_")}
	case "UnlistenStmt":
		n.get("conditionname") // nobody can listen to it
		return &ast.Unlisten{}
	case "DeallocateStmt":
		n.get("isall")
		return &ast.Deallocate{Name: n.str("name")}
	case "MergeStmt":
		l.refuse(nil, "MERGE")
	default:
		l.refuseStatement()
	}
	return nil
}

// refuseStatement refuses the whole statement, naming it by its first words.
func (l *lowerer) refuseStatement() {
	command := l.source.At(0).Text
	if l.source.At(0).IsAny("create", "alter", "drop") {
		for _, t := range l.source.Tokens[1:] {
			if t.IsAny("or", "replace") {
				continue
			}
			command += " " + t.Text
			if !t.IsAny("access", "constraint", "data", "default", "event", "foreign", "large", "materialized", "search", "temp", "temporary", "text") {
				break
			}
		}
	}
	l.refuse(nil, "%s", strings.ToUpper(command))
}

func (l *lowerer) explain(n *node) *ast.Explain {
	explain := new(ast.Explain)
	options := each(n.get("options"), l.option)
	for _, option := range options {
		if option.Name == "analyze" {
			explain.Analyze = !isOff(option)
		}
	}
	for _, option := range options {
		switch {
		case option.Name == "timing" && explain.Analyze:
			explain.NoTiming = isOff(option)
		case option.Name == "summary" && explain.Analyze:
			explain.NoSummary = isOff(option)
		case option.Name != "analyze" && !isOff(option) && (option.Name != "format" || option.Value != "text"):
			l.refuse(n.get("options"), "EXPLAIN option %s", strings.ToUpper(option.Name))
		}
	}
	query := n.get("query")
	if !query.is("SelectStmt") {
		l.refuse(nil, "EXPLAIN of %s", words(strings.TrimSuffix(query.kind, "Stmt")))
		return nil
	}
	explain.Statement = l.statement(query)
	return explain
}

func isOff(option ast.Option) bool {
	return strings.EqualFold(option.Value, "false") || strings.EqualFold(option.Value, "off") || option.Value == "0"
}

// option lowers a DefElem.
func (l *lowerer) option(n *node) ast.Option {
	return ast.Option{At: l.at(n), Name: strings.ToLower(n.str("defname")), Value: l.optionValue(n.get("arg"))}
}

func (l *lowerer) optionValue(n *node) string {
	switch {
	case n == nil:
		return "true"
	case n.is("A_Const"):
		return l.literal(ast.At{}, n).Text
	case n.is("A_Star"):
		return "*"
	case n.is("List"):
		return strings.Join(each(n.get("items"), l.optionValue), ",")
	case n.is("Integer") && n.child == nil:
		return "0"
	case n.is("String"), n.is("Integer"), n.is("Float"), n.is("Boolean"):
		return n.first().text
	}
	l.refuse(n, "this form of value")
	return ""
}
