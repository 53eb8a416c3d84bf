package e2e

import (
	"path/filepath"
	"testing"

	"github.com/streamsql/streamsql/sqllogictest"
)

const suites = "../sqllogictest"

func TestSuites(t *testing.T) {
	runSuites(t, "one-worker", "1", false)
	runSuites(t, "three-workers", "3", false)
}

func runSuites(t *testing.T, mode, workers string, killed bool) {
	paths, err := sqllogictest.Find(suites)
	must(t, err)
	for _, path := range paths {
		script, err := sqllogictest.Load(path, "postgresql")
		must(t, err)
		name, err := filepath.Rel(suites, path)
		must(t, err)
		t.Run(mode+"/"+name, func(t *testing.T) { runScript(t, script, workers, killed) })
	}
}

func runScript(t *testing.T, script *sqllogictest.Script, workers string, killed bool) {
	t.Parallel()
	server := startServer(t, t.TempDir(), "--workers", workers)
	var options sqllogictest.Options
	if killed {
		options.Restart = server.Restart
	}
	summary, err := sqllogictest.Run(script, server, options)
	for _, failure := range summary.Failures {
		t.Error(failure)
	}
	must(t, err)
	must(t, server.Stop())
}
