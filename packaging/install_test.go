//go:build long

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	version = "1.2.3~test"

	windowQuery = `CREATE STREAM bids (price int, ts timestamp, WATERMARK FOR ts AS ts);
		INSERT INTO bids VALUES (5, '2024-01-01 00:00:01'), (7, '2024-01-01 00:00:02'), (1, '2024-01-01 00:00:11');
		SELECT window_start, sum(price) FROM TUMBLE(bids, ts, INTERVAL '10 seconds') GROUP BY window_start LIMIT 1 EMIT ON WINDOW CLOSE`
	windowAnswer = "window_start,sum\n2024-01-01 00:00:00,12\n"
)

func run(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	printed, err := output(dir, name, args...)
	if err != nil {
		t.Fatal(err)
	}
	return printed
}

func checkWindowQuery(t *testing.T, program string) {
	t.Helper()
	if got := run(t, t.TempDir(), program, "run", "--format", "csv", "-c", windowQuery); got != windowAnswer {
		t.Errorf("%s printed %q, not %q", program, got, windowAnswer)
	}
}

func checkContains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %.200q", want, text)
		}
	}
}

func TestInstalledFromAClone(t *testing.T) {
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	clone, bin := t.TempDir(), t.TempDir()
	run(t, "", "git", "clone", "--quiet", "--depth=1", "file://"+checkout, clone)
	t.Setenv("GOBIN", bin)
	run(t, clone, "go", "install", "-trimpath", "./cmd/streamsql") // with no paths in it, the clone's build shares the cache
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	checkWindowQuery(t, filepath.Join(bin, "streamsql"))
}

func TestInstalledFromPackages(t *testing.T) {
	out := t.TempDir()
	run(t, "..", "go", "run", "./packaging", "-version", version, "-out", out)
	names := strings.Fields(run(t, out, "sha256sum", "--check", "SHA256SUMS"))
	archive, deb := strings.TrimSuffix(names[0], ":"), strings.TrimSuffix(names[2], ":")

	t.Run("archive", func(t *testing.T) {
		dir := t.TempDir()
		run(t, out, "tar", "-xzf", archive, "--strip-components=1", "-C", dir)
		checkWindowQuery(t, filepath.Join(dir, "streamsql"))
		checkContains(t, run(t, dir, "cat", "NOTICES"),
			"Go: LICENSE", "cockroachdb/pebble", "PostgreSQL Global Development Group", "protobuf-c authors", "ZSTD_LICENSE", "@codemirror/view")
	})
	t.Run("Debian", func(t *testing.T) {
		root := t.TempDir()
		run(t, out, "dpkg", "--extract", deb, root)
		program := filepath.Join(root, programPath)
		checkWindowQuery(t, program)
		checkContains(t, run(t, root, program, "--version"), version)
		checkContains(t, run(t, out, "dpkg", "--field", deb, "Depends"), "libc6 (>= ")
		checkContains(t, run(t, root, "cat", "lib/systemd/system/streamsql.service"), "ExecStart=/"+programPath)
		for _, path := range completionPaths {
			checkContains(t, run(t, root, "cat", path), "__complete")
		}
	})
}
