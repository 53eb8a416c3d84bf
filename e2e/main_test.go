package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamsql/streamsql/sqllogictest"
)

// patience is how long a test waits for what should come at once.
const patience = time.Minute

const program = "../cmd/streamsql"

var built string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "streamsql-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	built = filepath.Join(dir, "streamsql")
	goTool("build", "-buildvcs=false", "-ldflags=-w", "-o", built, program)
	m.Run()
}

// binary returns the path of the real program. It first opens the folders of its source, because go test reuses
// a result until something that a running test opened has changed.
var binary = sync.OnceValue(func() string {
	for dir := range strings.Lines(goTool("list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", program)) {
		if _, err := os.ReadDir(strings.TrimSpace(dir)); err != nil {
			panic(err)
		}
	}
	return built
})

func goTool(args ...string) string {
	var complaints strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil {
		panic(fmt.Sprintf("%s: %v\n%s", cmd, err, &complaints))
	}
	return string(output)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func testContext(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func startServer(t testing.TB, dataDir string, flags ...string) *sqllogictest.Process {
	server, err := sqllogictest.StartProcess(binary(), dataDir, flags...)
	must(t, err)
	t.Cleanup(server.Kill)
	return server
}

func connect(t testing.TB, server sqllogictest.Server) *pgconn.PgConn {
	conn, err := pgconn.Connect(testContext(t), server.URL())
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// query returns the rows of the last statement, each with spaces between its values.
func query(t testing.TB, conn *pgconn.PgConn, sql string) []string {
	t.Helper()
	results, err := conn.Exec(testContext(t), sql).ReadAll()
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	var rows []string
	for _, row := range results[len(results)-1].Rows {
		rows = append(rows, strings.Trim(fmt.Sprintf("%s", row), "[]"))
	}
	return rows
}
