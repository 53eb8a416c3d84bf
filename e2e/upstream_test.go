package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/streamsql/streamsql/bench/postgres"
)

const logicalWAL = "wal_level=logical"

// startPostgres starts the PostgreSQL on the PATH, or skips the test if there is none.
func startPostgres(t testing.TB, settings ...string) *postgres.Server {
	initdb, err := exec.LookPath("initdb")
	if err != nil {
		t.Skip("PostgreSQL's initdb is not on the PATH")
	}
	dir, err := os.MkdirTemp("", "streamsql-postgres-") // t.TempDir is closed to the user that it may run as
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	server, err := postgres.Start(t.Context(), filepath.Dir(filepath.Dir(initdb)), dir, settings...)
	must(t, err)
	t.Cleanup(server.Kill)
	return server
}
