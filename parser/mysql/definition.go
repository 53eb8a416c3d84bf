package mysql

import (
	"cmp"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
)

// definition lowers CREATE, ALTER and DROP. Package streaming fills in the kinds of relation and IF NOT EXISTS.
func (l *lowerer) definition(n tidb.StmtNode) ast.Statement {
	switch n := n.(type) {
	case *tidb.CreateTableStmt:
		return l.createTable(n)
	case *tidb.CreateViewStmt:
		l.refuseIf(l.source.Has(l.source.Len()-2, "check", "option"), "CHECK OPTION")
		return &ast.CreateQuery{Kind: ast.View, Name: l.relation(n.ViewName), OrReplace: n.OrReplace, Columns: each(n.Cols, fold), Query: l.query(n.Select)}
	case *tidb.CreateIndexStmt:
		unique := n.KeyType == tidb.IndexKeyTypeUnique
		l.refuseIf(!unique && n.KeyType != tidb.IndexKeyTypeNone, "this kind of index")
		index := l.index(l.relation(n.Table), n.IndexName, n.IndexPartSpecifications, unique)
		index.IfNotExists = n.IfNotExists
		return index
	case *tidb.CreateDatabaseStmt:
		l.refuseIf(len(n.Options) > 0, "an option of a schema")
		return &ast.CreateSchema{Name: l.ident(n.Name), IfNotExists: n.IfNotExists}
	case *tidb.DropTableStmt:
		l.refuseIf(n.TemporaryKeyword != tidb.TemporaryNone, "TEMPORARY")
		return &ast.Drop{Kind: ast.Table, Names: each(n.Tables, l.relation), IfExists: n.IfExists, Cascade: l.source.Has(l.source.Len()-1, "cascade")}
	case *tidb.DropIndexStmt:
		name := l.relation(n.Table)
		name.Name = keyName(name, n.IndexName)
		return &ast.Drop{Kind: ast.Index, Names: []ast.Name{name}, IfExists: n.IfExists}
	case *tidb.AlterTableStmt:
		return l.alterTable(n)
	case *tidb.RenameTableStmt:
		return &ast.Sequence{Tag: "ALTER TABLE", Statements: each(n.TableToTables, func(pair *tidb.TableToTable) ast.Statement {
			return l.rename(l.relation(pair.OldTable), pair.NewTable)
		})}
	}
	panic(l.errStatement())
}

func (l *lowerer) createTable(n *tidb.CreateTableStmt) ast.Statement {
	l.refuseIf(n.TemporaryKeyword != tidb.TemporaryNone, "TEMPORARY")
	l.refuseIf(n.ReferTable != nil, "LIKE in CREATE TABLE")
	if len(n.Options) > 0 || n.Partition != nil {
		l.skip("table options")
	}
	name := l.relation(n.Table)
	if n.Select != nil {
		l.refuseIf(len(n.Cols)+len(n.Constraints) > 0, "CREATE TABLE with both columns and a query")
		return &ast.CreateQuery{Kind: ast.Table, Name: name, Query: l.query(n.Select)}
	}
	create := &ast.CreateRelation{Kind: ast.Table, Name: name}
	for _, column := range n.Cols {
		create.Columns = append(create.Columns, l.column(column, &create.Constraints))
	}
	for _, constraint := range n.Constraints {
		l.constraint(name, constraint, &create.Constraints)
	}
	return create
}

func (l *lowerer) constraint(table ast.Name, n *tidb.Constraint, constraints *ast.Constraints) {
	switch n.Tp {
	case tidb.ConstraintPrimaryKey, tidb.ConstraintUniq, tidb.ConstraintUniqKey, tidb.ConstraintUniqIndex:
		index := l.index(table, n.Name, n.Keys, true)
		key := ast.Key{At: index.Columns[0].At, Primary: n.Tp == tidb.ConstraintPrimaryKey}
		if key.Columns = each(index.Columns, func(c ast.IndexColumn) ast.Ident { return c.Ident }); !key.Primary {
			key.Name = index.Name.Name
		}
		constraints.Keys = append(constraints.Keys, key)
	case tidb.ConstraintKey, tidb.ConstraintIndex:
		l.indexes = append(l.indexes, l.index(table, n.Name, n.Keys, false))
	case tidb.ConstraintCheck:
		l.check(n.Name, n.Expr, n.Enforced, constraints)
	case tidb.ConstraintForeignKey:
		l.skip("foreign keys")
	default:
		l.skip("full-text and vector keys")
	}
}

// keyName puts the table's name before a key's, because in MySQL each table has names of its own.
func keyName(table ast.Name, name string) string { return lexer.FoldName(table.Name + "_" + name) }

func (l *lowerer) index(table ast.Name, name string, parts []*tidb.IndexPartSpecification, unique bool) *ast.CreateIndex {
	index := &ast.CreateIndex{Table: table, Unique: unique}
	columnNames := ""
	for _, part := range parts {
		l.refuseIf(part.Column == nil, "an index on an expression")
		if part.Length > 0 {
			l.skip("the prefix lengths of keys")
		}
		index.Columns = append(index.Columns, ast.IndexColumn{Ident: l.columnName(part.Column), Descending: part.Desc, NullsFirst: part.Desc})
		columnNames += part.Column.Name.O + "_"
	}
	index.Name = ast.Ident{At: table.At, Name: keyName(table, cmp.Or(name, columnNames+"key"))}
	return index
}

func (l *lowerer) alterTable(n *tidb.AlterTableStmt) ast.Statement {
	table := l.relation(n.Table)
	l.refuseIf(len(n.Specs) == 0, "ALTER TABLE with no action")
	steps := each(n.Specs, func(spec *tidb.AlterTableSpec) ast.Statement { return l.alteration(table, spec) })
	if len(steps) == 1 {
		return steps[0]
	}
	return &ast.Sequence{Tag: "ALTER TABLE", Statements: steps}
}

func (l *lowerer) alteration(table ast.Name, n *tidb.AlterTableSpec) ast.Statement {
	switch {
	case n.Tp == tidb.AlterTableAddColumns && n.Position != nil && n.Position.Tp == tidb.ColumnPositionNone:
		add := ast.AddColumn{IfNotExists: n.IfNotExists}
		add.Column = l.column(n.NewColumns[0], &add.Constraints)
		return &ast.Alter{Kind: ast.Table, Name: table, Add: []ast.AddColumn{add}}
	case n.Tp == tidb.AlterTableAddConstraint && (n.Constraint.Tp == tidb.ConstraintIndex || n.Constraint.Tp == tidb.ConstraintUniq):
		return l.index(table, n.Constraint.Name, n.Constraint.Keys, n.Constraint.Tp == tidb.ConstraintUniq)
	case n.Tp == tidb.AlterTableRenameColumn:
		return &ast.Alter{Kind: ast.Table, Name: table, Column: new(l.columnName(n.OldColumnName)), NewName: new(l.columnName(n.NewColumnName))}
	case n.Tp == tidb.AlterTableRenameTable:
		return l.rename(table, n.NewTable)
	}
	panic(unsupported(ast.At{Pos: l.source.Pos()}, "this form of ALTER TABLE").WithHint("It can add a last column or a key, and rename."))
}

func (l *lowerer) rename(table ast.Name, to *tidb.TableName) ast.Statement {
	l.refuseIf(to.Schema.O != "" && fold(to.Schema) != table.Schema, "RENAME into another schema")
	return &ast.Alter{Kind: ast.Table, Name: table, NewName: new(l.ident(to.Name))}
}
