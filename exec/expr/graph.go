package expr

import (
	"encoding/binary"
	"fmt"

	"github.com/streamsql/streamsql/exec/expr/kernel"
)

// A node stands for all the subtrees of a program that are equal.
type node struct {
	*Expr
	id       int
	args     []*node
	function *kernel.Function
}

// A graph finds the nodes of trees.
type graph struct {
	nodes map[string]*node
	key   []byte
}

func (g *graph) add(e *Expr) (*node, error) {
	f := e.function()
	if e.Op == OpParam && e.Variable == nil || e.hasKernel() && f == nil {
		return nil, errNoKernel(e)
	}
	args := make([]*node, len(e.Args))
	for i, arg := range e.Args {
		var err error
		if args[i], err = g.add(arg); err != nil {
			return nil, err
		}
	}
	g.key = appendKey(g.key[:0], e, args)
	if f != nil && f.Is(kernel.Volatile) {
		// Each random() as written has its own value, even where the tree refers to it twice.
		g.key = fmt.Appendf(g.key, "%p", e)
	}
	n := g.nodes[string(g.key)]
	if n == nil {
		n = &node{Expr: e, id: len(g.nodes), args: args, function: f}
		g.nodes[string(g.key)] = n
	}
	return n, nil
}

func appendKey(key []byte, e *Expr, args []*node) []byte {
	key = append(append(append(key, e.Op...), e.Name...), 0, byte(e.Type.Kind))
	key = binary.AppendVarint(key, int64(e.Type.Typmod()))
	key = append(key, e.Type.Shape...)
	key = binary.AppendVarint(key, int64(e.Index))
	for _, arg := range args {
		key = binary.AppendVarint(key, int64(arg.id))
	}
	if e.Op == OpConstant && !e.isNull() {
		key = append(binary.AppendVarint(key, e.Value.Words[0]), e.Value.Data...)
	}
	return key
}
