package e2e

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/streamsql/streamsql/sqllogictest"
)

const ctrlC = "\x03"

// A terminal is a program as its user sees it.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	tty    *os.File
	unread string
}

func startInTerminal(t *testing.T, program string, args ...string) *terminal {
	cmd := exec.Command(program, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"TERM=dumb", "LC_ALL=C", "HOME=" + cmd.Dir, "PATH=" + os.Getenv("PATH")}
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
	must(t, err)
	watchdog := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }) // which ends a read
	t.Cleanup(func() {
		watchdog.Stop()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = tty.Close()
	})
	return &terminal{t: t, cmd: cmd, tty: tty}
}

func (s *terminal) press(keys string) {
	_, err := io.WriteString(s.tty, keys)
	must(s.t, err)
}

// await returns what is printed up to the end of the next match of pattern.
func (s *terminal) await(pattern string) string {
	s.t.Helper()
	compiled, chunk := regexp.MustCompile(pattern), make([]byte, 4096)
	for {
		if match := compiled.FindStringIndex(s.unread); match != nil {
			seen := s.unread[:match[1]]
			s.unread = s.unread[match[1]:]
			return seen
		}
		n, err := s.tty.Read(chunk)
		if err != nil {
			s.t.Fatalf("waiting for %q: %v, after:\n%s", pattern, err, s.unread)
		}
		s.unread += strings.ReplaceAll(string(chunk[:n]), "\r", "")
	}
}

func TestPsqlShowsEachWindowAsItCloses(t *testing.T) {
	if _, err := exec.LookPath("psql"); err != nil {
		t.Skip("psql is not installed")
	}
	t.Parallel()
	server := startServer(t, t.TempDir())
	writer := connect(t, server)
	query(t, writer, "CREATE STREAM s (v int, ts timestamp, WATERMARK FOR ts AS ts)")
	query(t, writer, "INSERT INTO s VALUES (7, '2024-01-01 00:00:01'), (100, '2024-01-01 00:00:11')")

	const prompt = `test=[>#] `
	psql := startInTerminal(t, "psql", "--no-psqlrc", server.URL())
	psql.await(prompt)
	psql.press("SET TimeZone = 'Asia/Tokyo';\n")
	psql.await(prompt)
	psql.press("SELECT window_start, sum(v) FROM TUMBLE(s, ts, INTERVAL '10 seconds') GROUP BY 1 EMIT ON WINDOW CLOSE;\n")
	psql.await(`00:00:00 \| +7\n\(1 row\)`)

	// Had the open window been shown before the insert that closes it, its sum would lack the later rows.
	query(t, writer, "INSERT INTO s VALUES (20, '2024-01-01 00:00:19.999999')")
	query(t, writer, "FLUSH")
	query(t, writer, "INSERT INTO s VALUES (3, '2024-01-01 00:00:19.999999'), (5000, '2024-01-01 00:00:20')")
	if shown := psql.await(`\(\d+ rows?\)`); !strings.HasSuffix(shown, "00:00:10 | 123\n(1 row)") {
		t.Fatalf("want the second window, whole, but psql showed:\n%s", shown)
	}

	psql.press(ctrlC)
	if shown := psql.await(prompt); strings.Contains(shown, "5000") {
		t.Fatalf("psql showed the open window:\n%s", shown)
	}
	psql.press("SHOW TimeZone;\n") // which a new connection would have lost
	psql.await(`Asia/Tokyo\n\(1 row\)\s+` + prompt)
	psql.press("SELECT nothing FROM s;\n")
	psql.await(`LINE 1: SELECT nothing FROM s;\n {15}\^\n`)
}

func TestDemo(t *testing.T) {
	t.Parallel()
	demo := startInTerminal(t, binary(), "demo", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0")
	demo.await(`psql -h 127.0.0.1 -p `)
	port := strings.TrimSpace(demo.await(`\d+\n`))
	demo.await(`paste:`)
	pasted := strings.Replace(demo.await(`;`), "EMIT", "LIMIT 1 EMIT", 1)
	demo.await(`console in a browser:\s+http://127.0.0.1:\d+`)
	if rows := query(t, connect(t, sqllogictest.Remote("host=127.0.0.1 user=test port="+port)), pasted); len(rows) != 1 {
		t.Errorf("the query to paste gave %q", rows)
	}
	for missing := map[string]bool{"TUMBLE": true, "HOP": true, "SESSION": true}; len(missing) > 0; {
		kind, _, _ := strings.Cut(strings.TrimSpace(demo.await(`\([1-9]\d* rows?\)`)), ":")
		delete(missing, kind)
	}
	demo.press(ctrlC)
	must(t, demo.cmd.Wait())
	if left, _ := os.ReadDir(demo.cmd.Dir); len(left) > 0 {
		t.Errorf("the demo left %v behind", left)
	}
}
