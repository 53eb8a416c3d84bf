package define

import (
	"regexp"
	"slices"

	"github.com/streamsql/streamsql/parser/ast"
)

// storageHint matches the options that only tune how PostgreSQL fills, scans and vacuums its pages.
var storageHint = regexp.MustCompile(`^(toast\.)?(fillfactor|toast_tuple_target|parallel_workers|(log_)?(auto)?vacuum_\w+)$`)

// WithoutHints returns a statement less its storage hints, and their names. The tree may be a prepared one, so it is copied.
func WithoutHints(tree ast.Statement) (_ ast.Statement, hints []string) {
	strip := func(options []ast.Option) []ast.Option {
		return slices.DeleteFunc(slices.Clone(options), func(o ast.Option) bool {
			isHint := storageHint.MatchString(o.Name)
			if isHint {
				hints = append(hints, o.Name)
			}
			return isHint
		})
	}
	switch written := tree.(type) {
	case *ast.CreateRelation:
		create := *written
		create.Options, tree = strip(create.Options), &create
	case *ast.CreateQuery:
		create := *written
		create.Options, tree = strip(create.Options), &create
	case *ast.Alter:
		alter := *written
		alter.Set, tree = strip(alter.Set), &alter
	}
	return tree, hints
}
