package streamsql

import (
	"context"

	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/internal/mapping"
	"github.com/streamsql/streamsql/parser/ast"
)

// Append adds rows to a stream or table, in order, as COPY does: a column with no field gets its default, constraints
// are checked, and a late row is stored as late.
//
// It adds all or none. Once it has returned they are durable, unless r is a session inside a transaction, and the
// slice may be used again. Each call waits for the disk, so give it many rows, or call it from many goroutines.
func Append[T any](ctx context.Context, r Runner, relation string, rows []T) error {
	return r.run(ctx, func(ctx context.Context, s *Session) error {
		supply, err := mapping.NewSupply(rows)
		if err != nil {
			return err
		}
		tag, err := s.inner.Execute(ctx, session.CopyInto(ast.Name{Name: relation}), nil, supplyingClient{s.client(), supply})
		if err != nil {
			return err
		}
		return s.commit(ctx, tag)
	})
}

type supplyingClient struct {
	session.Client
	session.Supplier
}
