package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
)

// The commands of testdata/run share a working directory.
//
//	write FILE [windows]  saves the input; with "windows", as Notepad would
//	streamsql             runs with the input's lines as arguments, except that "<FILE" is standard input
func TestRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	datadriven.RunTest(t, "testdata/run", func(t *testing.T, d *datadriven.TestData) string {
		if d.Cmd == "write" {
			text := d.Input + "\n"
			if d.HasArg("windows") {
				text = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
			}
			must(t, os.WriteFile(filepath.Join(dir, d.CmdArgs[0].Key), []byte(text), 0o600))
			return ""
		}
		var stdout, stderr strings.Builder
		cmd := exec.CommandContext(testContext(t), binary())
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
		for arg := range strings.SplitSeq(d.Input, "\n") {
			if name, redirected := strings.CutPrefix(arg, "<"); redirected {
				text, err := os.ReadFile(filepath.Join(dir, name))
				must(t, err)
				cmd.Stdin = strings.NewReader(string(text))
			} else {
				cmd.Args = append(cmd.Args, arg)
			}
		}
		if err := cmd.Run(); err != nil {
			fmt.Fprintf(&stderr, "(%v)\n", err)
		}
		return prefixLines("out>", stdout.String()) + prefixLines("err>", stderr.String())
	})
}

func prefixLines(prefix, text string) (prefixed string) {
	for line := range strings.Lines(text) {
		prefixed += strings.TrimSpace(prefix+" "+line) + "\n"
	}
	return prefixed
}
