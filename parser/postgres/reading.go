package postgres

import (
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
)

// copyTo leaves the query to package streaming, as declare does.
func (l *lowerer) copyTo(n *node) *ast.CopyTo {
	if n.flag("filename") {
		l.refuse(nil, "COPY to a file or program on the server")
	}
	stmt := &ast.CopyTo{Columns: each(n.get("attlist"), l.ident), Options: each(n.get("options"), l.option)}
	if query := n.get("query"); query != nil {
		query.accept()
	} else {
		stmt.Table = l.relation(n.get("relation"))
	}
	return stmt
}

// Bits of a cursor's options.
const (
	binaryCursor = 0x01
	scrollCursor = 0x02
	holdCursor   = 0x20
)

func (l *lowerer) declare(n *node) *ast.Declare {
	n.get("query").accept()
	options := n.integer("options")
	return &ast.Declare{
		Cursor: n.str("portalname"), Hold: options&holdCursor != 0, Scroll: options&scrollCursor != 0, Binary: options&binaryCursor != 0,
	}
}

func (l *lowerer) fetch(n *node) *ast.Fetch {
	return &ast.Fetch{
		Cursor: n.str("portalname"), Move: n.flag("ismove"), Count: int64(n.integer("howMany")),
		Direction: ast.Direction(strings.TrimPrefix(n.str("direction"), "FETCH_")),
	}
}
