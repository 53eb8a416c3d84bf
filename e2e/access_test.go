package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamsql/streamsql/sqllogictest"
)

func TestPasswordsLastAndCanBeRecovered(t *testing.T) {
	dir, file := t.TempDir(), filepath.Join(t.TempDir(), "password")
	admits := func(server *sqllogictest.Process, credentials string) bool {
		conn, err := pgconn.Connect(testContext(t), strings.Replace(server.URL(), "test@", credentials+"@", 1))
		if err != nil && !strings.Contains(err.Error(), "28P01") {
			t.Fatal(err)
		}
		return err == nil && conn.Close(t.Context()) == nil
	}
	check := func(server *sqllogictest.Process, right, wrong string) {
		t.Helper()
		if !admits(server, "streamsql:"+right) || admits(server, "streamsql:"+wrong) || admits(server, "test") {
			t.Errorf("the one way in should be the password %s", right)
		}
	}
	must(t, os.WriteFile(file, []byte("first\r\n"), 0o600))
	server := startServer(t, dir, "--password-file", file)
	check(server, "first", "second")
	server.Kill()

	server = startServer(t, dir) // from the journal
	check(server, "first", "second")
	must(t, server.Stop())

	if output, err := exec.Command(binary(), "run", "--data-dir", dir, "-c", "ALTER ROLE streamsql PASSWORD 'second'").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	check(startServer(t, dir), "second", "first") // from a checkpoint
}
