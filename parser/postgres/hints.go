package postgres

import "github.com/streamsql/streamsql/parser/ast"

// withIndexHints skips the options that tune a B-tree's pages.
func (l *lowerer) withIndexHints(n *node, index *ast.CreateIndex) ast.Statement {
	var skipped []string
	for item := range n.get("options").items() {
		option := l.option(item)
		if option.Name != "fillfactor" && option.Name != "deduplicate_items" {
			l.refuse(item, "the index option %q", option.Name)
		}
		skipped = append(skipped, option.Name)
	}
	if skipped == nil {
		return index
	}
	return &ast.Sequence{Tag: "CREATE INDEX", Statements: []ast.Statement{index}, Skipped: skipped}
}

// vacuum skips VACUUM and ANALYZE: logs are compacted, and their sizes known, without being asked.
func vacuum(n *node) *ast.Sequence {
	command := "ANALYZE"
	if n.flag("is_vacuumcmd") {
		command = "VACUUM"
	}
	n.accept()
	return &ast.Sequence{Tag: command, Skipped: []string{command}}
}
