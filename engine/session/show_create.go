package session

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/ddl"
	"github.com/streamsql/streamsql/engine/define"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/vector"
)

func (x *execution) createColumns() []vector.Column {
	if x.dialect() == lexer.MySQL {
		return textColumns("Table", "Create Table")
	}
	return textColumns("name", "definition")
}

func (x *execution) showCreate(show *ast.ShowCreate) error {
	objects := x.binder.Catalog.Functions(show.Name.Schema, show.Name.Name)
	if show.Kind != ast.Function || len(objects) == 0 {
		o, err := define.Find(x.binder.Catalog, show.Kind, show.Name, nil)
		if err == nil && show.Kind != ast.Table && show.Kind != "" && show.Kind != ast.View { // as in MySQL, these take any relation
			err = define.CheckKind(o, show.Kind, "SHOW CREATE")
		}
		if err != nil {
			return err
		}
		objects = []*catalog.Object{o}
	}
	writer := ddl.Writer{Catalog: x.binder.Catalog, MySQL: x.dialect() == lexer.MySQL}
	var rows [][]string
	for _, o := range objects {
		if err := x.guard.RequireSight(o); err != nil {
			return err
		}
		rows = append(rows, []string{o.Name, writer.Create(o)})
	}
	return x.sendText(x.createColumns(), rows)
}
