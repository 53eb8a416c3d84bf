//go:build long

package streamsql_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// TestSeparateModule builds the manual's program as a module of its own, and runs it on a new directory and again on that.
func TestSeparateModule(t *testing.T) {
	page, err := os.ReadFile("docs/library.md")
	must(t, err)
	example := regexp.MustCompile("(?s)```go main.go\n(.*?)```\\s*```text\n(.*?)```").FindSubmatch(page)
	if example == nil {
		t.Fatal("the page has no program")
	}
	checkout, err := os.Getwd()
	must(t, err)
	sums, err := os.ReadFile("go.sum")
	must(t, err)
	const module = "module example.com/bids\n\ngo 1.26.0\n\nrequire %[1]s v0.0.0\n\nreplace %[1]s => %[2]q\n"
	dir := t.TempDir()
	for name, content := range map[string][]byte{
		"main.go": example[1], "go.sum": sums, "go.mod": fmt.Appendf(nil, module, "github.com/streamsql/streamsql", checkout),
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	run := func(name string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), name, args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, out)
		}
		return string(out)
	}
	run("go", "build", "-mod=mod", "-o", "bids")
	for range 2 {
		equal(t, run("./bids"), string(example[2]))
	}
}
