package bind

import (
	"encoding/hex"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/vector"
)

// bytesFor spells a literal of bytes so that a bytea column takes just those.
func bytesFor(column vector.Kind, e ast.Expr) ast.Expr {
	if literal, ok := e.(*ast.Literal); ok && literal.Kind == ast.Bytes && column == vector.Bytea {
		return &ast.Literal{At: literal.At, Kind: ast.String, Text: `\x` + hex.EncodeToString([]byte(literal.Text))}
	}
	return e
}

// bytesAsText binds a literal of bytes anywhere else.
func bytesAsText(e *ast.Literal) *expr.Expr {
	if !lexer.IsText(e.Text) {
		panic(errorAt(e.Pos, pgerrcode.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8"`).
			WithHint("Text is UTF-8 with no zero byte. Other bytes need a BLOB column, or _binary before the string."))
	}
	return expr.String(e.Text, e.Pos)
}
