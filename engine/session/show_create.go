package session

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/ddl"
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
		o, err := x.findObject(show.Kind, show.Name, nil)
		if err == nil && show.Kind != ast.Table && show.Kind != "" && show.Kind != ast.View { // as in MySQL, these take any relation
			err = checkKind(o, show.Kind, "SHOW CREATE")
		}
		if err != nil {
			return err
		}
		objects = []*catalog.Object{o}
	}
	writer := ddl.Writer{Catalog: x.binder.Catalog, MySQL: x.dialect() == lexer.MySQL}
	var rows [][]string
	for _, o := range objects {
		if err := x.requireSight(o); err != nil {
			return err
		}
		rows = append(rows, []string{o.Name, writer.Create(o)})
	}
	return x.sendText(x.createColumns(), rows)
}

// findObject returns the one that a name means where a statement wants some kind. params is as for findFunction.
func (x *execution) findObject(kind ast.ObjectKind, name ast.Name, params []ast.TypeName) (*catalog.Object, error) {
	c := x.binder.Catalog
	switch {
	case kind == ast.Schema && c.Schema(name.Name) == nil:
		return nil, errNoSchema(name.Name)
	case kind == ast.Schema:
		return c.Schema(name.Name), nil
	case name.Schema != "" && c.Schema(name.Schema) == nil:
		return nil, errNoSchema(name.Schema)
	case kind == ast.Function:
		return x.findFunction(name, params)
	}
	return c.Relation(name)
}
