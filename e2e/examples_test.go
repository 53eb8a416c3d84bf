package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestExamples runs each folder's query.sql by the command that it names.
func TestExamples(t *testing.T) {
	scripts, err := filepath.Glob("../examples/*/query.sql")
	if err != nil || len(scripts) == 0 {
		t.Fatalf("no examples were found: %v", err)
	}
	for _, script := range scripts {
		dir := filepath.Dir(script)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			want, err := os.ReadFile(filepath.Join(dir, "expected.txt"))
			must(t, err)
			var notices strings.Builder
			cmd := exampleCommand(t, filepath.Base(dir))
			cmd.Dir, cmd.Stderr = dir, &notices
			if got, err := cmd.Output(); err != nil || trimLines(string(got)) != trimLines(string(want)) {
				t.Errorf("printed:\n%s\nbut expected.txt has:\n%s\n%s%v", got, want, &notices, err)
			}
		})
	}
}

func exampleCommand(t *testing.T, name string) *exec.Cmd {
	if name != "change-capture" {
		return exec.CommandContext(testContext(t), binary(), "run", "query.sql")
	}
	shop, ours := startPostgres(t, logicalWAL, "fsync=off"), startServer(t, t.TempDir())
	return exec.CommandContext(testContext(t), "psql", "-X", "-v", "shop="+shop.URL(), "-f", "query.sql", ours.URL())
}
