package sqllogictest_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/pgwire"
	"github.com/streamsql/streamsql/sqllogictest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startServer serves an empty engine in this process, where -race and -cover can see it.
func startServer(t *testing.T) sqllogictest.Server {
	e, err := engine.Open(engine.Config{})
	must(t, err)
	listener, err := endpoint.Listen("127.0.0.1:0")
	must(t, err)
	var serving sync.WaitGroup
	serving.Go(func() { pgwire.Serve(t.Context(), listener, e) })
	t.Cleanup(func() {
		serving.Wait()
		must(t, e.Close())
	})
	return sqllogictest.Remote("postgres://test@" + listener.Addr().String() + "/test?sslmode=disable")
}

func run(t *testing.T, path string, server sqllogictest.Server, options sqllogictest.Options) sqllogictest.Summary {
	script, err := sqllogictest.Load(path, "postgresql")
	must(t, err)
	summary, err := sqllogictest.Run(script, server, options)
	if err != nil {
		t.Error(err)
	}
	return summary
}

// TestSuites runs every suite once. The tests of e2e run them again, on disk and with crashes.
func TestSuites(t *testing.T) {
	paths, err := sqllogictest.Find(".")
	must(t, err)
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			summary := run(t, path, startServer(t), sqllogictest.Options{})
			for _, failure := range summary.Failures {
				t.Error(failure)
			}
			if summary.Passed == 0 {
				t.Error("no record passed")
			}
		})
	}
}

// expectFailures requires that just the records marked "# fails" do.
func expectFailures(t *testing.T, path string, summary sqllogictest.Summary) {
	text, err := os.ReadFile(path)
	must(t, err)
	var got, want []int
	for i, line := range strings.Split(string(text), "\n") {
		if strings.Contains(line, "# fails") {
			want = append(want, i+1)
		}
	}
	for _, failure := range summary.Failures {
		got = append(got, failure.Line)
	}
	if !slices.Equal(got, want) {
		t.Errorf("lines %v failed, want %v: %v", got, want, summary.Failures)
	}
}

func TestOwnFormat(t *testing.T) {
	const path = "testdata/verdicts.slt"
	excuses, err := sqllogictest.LoadExcuses("testdata/excused.tsv")
	must(t, err)
	server := startServer(t)
	for range 2 { // the second time needs the clean-up of the first
		summary := run(t, path, server, sqllogictest.Options{Excuses: excuses, CleanUp: true, Setup: []string{"SET TimeZone = 'Asia/Tokyo'"}})
		expectFailures(t, path, summary)
		if summary.Excused != 2 {
			t.Errorf("%d records were excused, want 2", summary.Excused)
		}
	}
}

func TestClassicFormat(t *testing.T) {
	const path = "testdata/classic.test"
	text, err := os.ReadFile(path)
	must(t, err)
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, err = writer.Write(text)
	must(t, err)
	must(t, writer.Close())
	zippedPath := filepath.Join(t.TempDir(), "classic.test.gz")
	must(t, os.WriteFile(zippedPath, zipped.Bytes(), 0o600))
	expectFailures(t, path, run(t, zippedPath, startServer(t), sqllogictest.Options{}))
}

func TestMalformedScriptIsRefused(t *testing.T) {
	for _, text := range []string{"statement okay\nSELECT 1", "query X\nSELECT 1", "query I sorted\nSELECT 1", "statement ok\n\nSELECT 1"} {
		path := filepath.Join(t.TempDir(), "bad.slt")
		must(t, os.WriteFile(path, []byte("# comment\n"+text), 0o600))
		if _, err := sqllogictest.Load(path, "postgresql"); err == nil || !strings.Contains(err.Error(), "bad.slt:2: ") {
			t.Errorf("%q: got %v, want an error at line 2", text, err)
		}
	}
}
