package flow

import (
	"slices"
	"sync"

	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// onlyCopies reports whether a graph just passes stored rows on. More workers would add nothing but a copy to the first.
func onlyCopies(g *plan.Graph) bool {
	computes := func(e *expr.Expr) bool { return e.Op != expr.OpColumn }
	return !slices.ContainsFunc(g.Nodes[1:], func(n plan.Node) bool {
		project, ok := n.Op.(*plan.Project)
		return !ok || slices.ContainsFunc(project.Exprs, computes)
	})
}

type loaded struct {
	rows *vector.Batch
	err  error
}

// readAhead loads the next chunks while one is in use. Those that it returns must be read in order, and stop called.
func readAhead(chunks []relation.Chunk) (_ []relation.Chunk, stop func()) {
	ready, stopped := make(chan loaded, 2), make(chan struct{})
	chunks = slices.DeleteFunc(chunks, func(c relation.Chunk) bool { return c.Len == 0 }) // nobody reads those
	var loader sync.WaitGroup
	loader.Go(func() {
		for _, chunk := range chunks {
			select {
			case ready <- load(chunk):
			case <-stopped:
				return
			}
		}
	})
	take := func() (*vector.Batch, error) {
		next := <-ready
		return next.rows, next.err
	}
	early := make([]relation.Chunk, len(chunks))
	for i, chunk := range chunks {
		early[i] = relation.Chunk{Len: chunk.Len, Read: take}
	}
	return early, func() {
		close(stopped)
		loader.Wait()
	}
}

func load(chunk relation.Chunk) (l loaded) {
	defer sqlerr.Recover(&l.err)
	l.rows, l.err = chunk.Read()
	return l
}
