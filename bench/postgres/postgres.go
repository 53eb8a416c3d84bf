// Package postgres starts a PostgreSQL server on loopback, for benchmarks and tests.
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
	process     *process.Server
	prefix, dir string
	port        int
	user        *syscall.Credential
}

// Start runs the PostgreSQL that is installed in prefix, in an empty directory. Each setting is name=value.
func Start(ctx context.Context, prefix, dir string, settings ...string) (*Server, error) {
	ports, err := process.FreePorts(1)
	if err != nil {
		return nil, err
	}
	s := &Server{prefix: prefix, dir: dir, port: ports[0]}
	if os.Geteuid() == 0 {
		s.user = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(dir, nobody, nobody); err != nil {
			return nil, err
		}
	}
	if _, err := process.Run(s.command(ctx, "initdb", "-E", "UTF8", "--locale=C", "-A", "trust", "-U", "postgres")); err != nil {
		return nil, err
	}
	return s, s.Restart(ctx, settings...)
}

func (s *Server) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := process.Command(ctx, append([]string{filepath.Join(s.prefix, "bin", name), "-D", "data"}, args...)...)
	cmd.Dir, cmd.SysProcAttr.Credential = s.dir, s.user
	return cmd
}

// Restart runs a server that has ended, on the same data and port.
func (s *Server) Restart(ctx context.Context, settings ...string) (err error) {
	cmd := s.command(ctx, "postgres", "-h", process.Loopback, "-p", strconv.Itoa(s.port), "-k", "", "-c", "timezone=UTC")
	for _, setting := range settings {
		cmd.Args = append(cmd.Args, "-c", setting)
	}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGQUIT) } // SIGKILL would leave its shared memory
	if s.process, err = process.Start(cmd, filepath.Join(s.dir, "log")); err != nil {
		return err
	}
	if err = s.process.Await("ready to accept connections"); err != nil {
		s.Kill()
	}
	return err
}

// Address returns the host and port.
func (s *Server) Address() string { return fmt.Sprintf("%s:%d", process.Loopback, s.port) }

// URL returns the connection string.
func (s *Server) URL() string {
	return "postgres://postgres@" + s.Address() + "/postgres?sslmode=disable"
}

// Stop shuts the server down cleanly.
func (s *Server) Stop() { s.process.Stop(syscall.SIGINT) }

// Kill ends the server and its children at once.
func (s *Server) Kill() { s.process.Stop(syscall.SIGQUIT) }
