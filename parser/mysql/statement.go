package mysql

import (
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/streamsql/streamsql/parser/ast"
)

func (l *lowerer) statement(n tidb.StmtNode) ast.Statement {
	switch n := n.(type) {
	case *tidb.SelectStmt, *tidb.SetOprStmt:
		return &ast.Read{Query: l.query(n)}
	case *tidb.InsertStmt:
		return l.insert(n)
	case *tidb.UpdateStmt:
		l.refuseIf(n.Order != nil || n.Limit != nil || n.IgnoreErr, "UPDATE with IGNORE, ORDER BY or LIMIT")
		return &ast.Update{Write: l.write(n.With, n.TableRefs), Set: each(n.List, l.assignment), Where: l.expr(n.Where)}
	case *tidb.DeleteStmt:
		l.refuseIf(n.Order != nil || n.Limit != nil || n.IgnoreErr || n.IsMultiTable, "DELETE with IGNORE, ORDER BY, LIMIT or a list of tables")
		return &ast.Delete{Write: l.write(n.With, n.TableRefs), Where: l.expr(n.Where)}
	case *tidb.TruncateTableStmt:
		return &ast.Truncate{Tables: []ast.Name{l.relation(n.Table)}, RestartIdentity: true}
	case *tidb.ExplainStmt:
		read, ok := l.statement(n.Stmt).(*ast.Read)
		l.refuseIf(!ok || n.Format != "row", "EXPLAIN with options, or of anything but a query")
		return &ast.Explain{Statement: read, Analyze: n.Analyze}
	case *tidb.ShowStmt:
		return l.show(n)
	case *tidb.BeginStmt:
		l.refuseIf(n.AsOf != nil, "AS OF")
		if n.ReadOnly {
			return &ast.Transaction{Action: "START TRANSACTION", Modes: []ast.Mode{{Setting: "transaction_read_only", Value: "on"}}}
		}
		if l.source.Has(0, "start") {
			return &ast.Transaction{Action: "START TRANSACTION"}
		}
		return &ast.Transaction{Action: "BEGIN"}
	case *tidb.CommitStmt:
		l.refuseIf(n.CompletionType != tidb.CompletionTypeDefault, "CHAIN or RELEASE")
		return &ast.Transaction{Action: "COMMIT"}
	case *tidb.RollbackStmt:
		l.refuseIf(n.CompletionType != tidb.CompletionTypeDefault, "CHAIN or RELEASE")
		if n.SavepointName != "" {
			return &ast.Savepoint{Action: "ROLLBACK", Name: strings.ToLower(n.SavepointName)}
		}
		return &ast.Transaction{Action: "ROLLBACK"}
	case *tidb.SavepointStmt:
		return &ast.Savepoint{Action: "SAVEPOINT", Name: strings.ToLower(n.Name)}
	case *tidb.ReleaseSavepointStmt:
		return &ast.Savepoint{Action: "RELEASE", Name: strings.ToLower(n.Name)}
	}
	return l.definition(n)
}

// errStatement refuses the whole statement, naming it by its first words.
func (l *lowerer) errStatement() error {
	words := 1
	if l.source.At(0).IsAny("create", "alter", "drop", "show") {
		words++
	}
	return unsupported(ast.At{Pos: l.source.Pos()}, "%s", strings.ToUpper(l.source.Slice(0, words).Text))
}

func (l *lowerer) show(n *tidb.ShowStmt) ast.Statement {
	if n.Tp != tidb.ShowTables {
		panic(l.errStatement())
	}
	l.refuseIf(n.DBName != "" || n.Pattern != nil || n.Where != nil, "SHOW TABLES with FROM, LIKE or WHERE")
	return &ast.ShowTables{Full: n.Full}
}

func (l *lowerer) write(with *tidb.WithClause, tables *tidb.TableRefsClause) ast.Write {
	table, ok := l.fromItem(tables.TableRefs).(*ast.TableRef)
	l.refuseIf(!ok, "changing a join")
	return ast.Write{With: l.with(with), Table: table.Name, Alias: table.Alias.Name}
}

func (l *lowerer) insert(n *tidb.InsertStmt) *ast.Insert {
	l.refuseIf(n.IsReplace, "REPLACE")
	l.refuseIf(len(n.PartitionNames) > 0, "PARTITION")
	insert := &ast.Insert{Write: l.write(nil, n.Table), Columns: each(n.Columns, l.columnName), Recomputes: true}
	switch {
	case n.Select != nil:
		insert.Query = l.query(n.Select)
	case len(n.Lists) > 1 || len(n.Lists[0]) > 0 || len(n.Columns) > 0:
		insert.Query = &ast.Query{Body: &ast.Values{Rows: each(n.Lists, l.valuesRow)}}
	}
	if n.IgnoreErr || len(n.OnDuplicate) > 0 {
		l.upserted = insert.Table.Name
		insert.OnConflict = &ast.OnConflict{At: insert.Table.At, Set: each(n.OnDuplicate, l.assignment)}
	}
	return insert
}

func (l *lowerer) valuesRow(row []tidb.ExprNode) []ast.Expr {
	l.refuseIf(len(row) == 0, "VALUES with an empty row among others")
	return each(row, l.expr)
}

func (l *lowerer) assignment(n *tidb.Assignment) ast.Assignment {
	return ast.Assignment{Column: l.columnName(n.Column), Value: l.expr(n.Expr)}
}
