package bind

import (
	"sync"

	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
)

// The SQL of views, functions, defaults and checks is bound for every statement that uses them, but parsed once.
var (
	storedExprs   = parsedTexts[ast.Expr]{parse: parser.ParseExpr}
	storedQueries = parsedTexts[[]ast.Statement]{parse: parser.Parse}
)

// parsedTexts remembers trees, which binding never changes. It starts again when it is full.
type parsedTexts[T any] struct {
	parse func(string) (T, error)

	mu    sync.Mutex
	trees map[string]T
	bytes int
}

func (p *parsedTexts[T]) tree(text string) T {
	const mostBytes = 256 << 10
	p.mu.Lock()
	tree, known := p.trees[text]
	p.mu.Unlock()
	if known {
		return tree
	}
	tree = must(p.parse(text))
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.trees == nil || p.bytes > mostBytes {
		p.trees, p.bytes = map[string]T{}, 0
	}
	p.trees[text], p.bytes = tree, p.bytes+len(text)
	return tree
}
