// Package postgres starts a PostgreSQL server with its default settings, on loopback.
package postgres

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/streamsql/streamsql/bench/process"
)

// nobody runs the server in root's place, which PostgreSQL refuses.
const nobody = 65534

// A Server has one database, which trusts its clients.
type Server struct {
	process *process.Server
	port    int
}

// Start runs the PostgreSQL that is installed in prefix, in an empty directory.
func Start(ctx context.Context, prefix, dir string) (*Server, error) {
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(dir, nobody, nobody); err != nil {
			return nil, err
		}
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := process.Command(ctx, append([]string{filepath.Join(prefix, "bin", name), "-D", "data"}, args...)...)
		cmd.Dir, cmd.SysProcAttr.Credential = dir, user
		return cmd
	}
	if _, err := process.Run(command("initdb", "-E", "UTF8", "--locale=C", "-A", "trust", "-U", "postgres")); err != nil {
		return nil, err
	}
	ports, err := process.FreePorts(1)
	if err != nil {
		return nil, err
	}
	cmd := command("postgres", "-h", process.Loopback, "-p", strconv.Itoa(ports[0]), "-k", "", "-c", "timezone=UTC")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGQUIT) } // SIGKILL would leave its shared memory
	s := &Server{port: ports[0]}
	if s.process, err = process.Start(cmd, filepath.Join(dir, "log")); err != nil {
		return nil, err
	}
	if err := s.process.Await("ready to accept connections"); err != nil {
		s.Kill()
		return nil, err
	}
	return s, nil
}

// URL returns the connection string.
func (s *Server) URL() string {
	return fmt.Sprintf("postgres://postgres@%s:%d/postgres?sslmode=disable", process.Loopback, s.port)
}

// Kill ends the server and its children at once.
func (s *Server) Kill() { s.process.Stop(syscall.SIGQUIT) }
