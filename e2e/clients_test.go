//go:build long

package e2e

import (
	"bufio"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// These tests need what clients/install installs, and psql 18.

// serveClients starts a server that asks for a password. It returns a connection to it, and the environment by which programs find it.
func serveClients(t *testing.T) (conn *pgconn.PgConn, host, port string, env []string) {
	conn = connect(t, startServer(t, t.TempDir()))
	query(t, conn, "CREATE ROLE tester LOGIN SUPERUSER PASSWORD 'secret'")
	host, port, err := net.SplitHostPort(conn.Conn().RemoteAddr().String())
	must(t, err)
	return conn, host, port, append(os.Environ(), "PGHOST="+host, "PGPORT="+port, "PGUSER=tester", "PGDATABASE=test", "PGPASSWORD=secret")
}

func TestClientsPassTheirChecks(t *testing.T) {
	_, host, port, env := serveClients(t)
	check := exec.CommandContext(t.Context(), "../clients/check", host, port)
	check.Env = env
	if output, err := check.CombinedOutput(); err != nil || !strings.HasSuffix(string(output), "\n120 passed, 0 failed\n") {
		t.Errorf("%v\n%s", err, output)
	}
}

// runners start a program of the manual, by its language.
var runners = map[string][]string{
	"go":     {"go", "run"},
	"java":   {"java", "-cp", "/usr/share/java/postgresql.jar"},
	"python": {"/usr/bin/python3"},
	"js":     {"node"},
}

func TestClientsFollowAsTheManualSays(t *testing.T) {
	page, err := os.ReadFile("../docs/clients.md")
	must(t, err)
	blocks := fence.FindAllStringSubmatch(string(page), -1)
	setUp := blocks[0][3]
	programs := slices.DeleteFunc(blocks, func(block []string) bool { return block[2] == "" })
	if len(programs) != 6 {
		t.Fatalf("the page has %d programs", len(programs))
	}
	for _, program := range programs {
		language, name, text := program[1], program[2], program[3]
		t.Run(name, func(t *testing.T) {
			conn, host, port, env := serveClients(t)
			query(t, conn, setUp)
			if language == "psql" {
				followInPsql(t, conn, "postgres://tester:secret@"+host+":"+port+"/test", text)
				return
			}
			path := filepath.Join(t.TempDir(), name)
			must(t, os.WriteFile(path, []byte(text), 0o600))
			cmd := exec.CommandContext(testContext(t), runners[language][0], append(runners[language][1:], path)...)
			cmd.Env = env
			follow(t, conn, cmd)
		})
	}
}

var prices = []string{"5", "70", "200"}

func followInPsql(t *testing.T, conn *pgconn.PgConn, url, lines string) {
	const prompt = `test=# `
	first, rest, _ := strings.Cut(lines, "\n")
	psql := startInTerminal(t, "psql", "--no-psqlrc", url)
	psql.await(prompt)
	psql.press(first + "\n")
	for _, price := range prices {
		query(t, conn, "INSERT INTO bids VALUES ("+price+")")
		psql.await(`\| +` + price + `\n\(1 row\)`)
	}
	psql.press(ctrlC)
	psql.await(prompt)
	psql.press(rest)
	psql.await(` 3\n\(1 row\)`)
}

// follow adds each row only when a program has shown the one before. The program must then count them.
func follow(t *testing.T, conn *pgconn.PgConn, cmd *exec.Cmd) {
	var stderr strings.Builder
	cmd.Stderr, cmd.SysProcAttr = &stderr, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	lines := bufio.NewScanner(stdout)
	expect := func(want string) {
		if !lines.Scan() || lines.Text() != want {
			_, _ = cmd.Cancel(), cmd.Wait()
			t.Fatalf("got %q, want %s\n%s", lines.Text(), want, &stderr)
		}
	}
	for _, price := range prices {
		query(t, conn, "INSERT INTO bids VALUES ("+price+")")
		expect(price)
	}
	expect("3")
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
}
