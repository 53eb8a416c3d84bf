package sqllogictest

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// A Server is where a script runs.
type Server interface {
	// URL is a connection string. It may change when the server restarts.
	URL() string
}

// Remote is the connection string of a server that is already running.
type Remote string

// URL returns the connection string.
func (r Remote) URL() string { return string(r) }

// A Process is a "streamsql serve" of the caller's own, on a free loopback port.
type Process struct {
	binary  string
	args    []string
	cmd     *exec.Cmd
	address string
	// HTTP is the URL of its HTTP server, if it was given --http. It may change at a restart.
	HTTP string
}

// StartProcess returns once the server is listening. The warnings and errors that it logs go to standard error.
func StartProcess(binary, dataDir string, flags ...string) (*Process, error) {
	p := &Process{binary: binary, args: append([]string{"serve", "--listen", "127.0.0.1:0", "--data-dir", dataDir}, flags...)}
	return p, p.start()
}

func (p *Process) start() error {
	p.cmd = exec.Command(p.binary, p.args...)
	p.cmd.Stderr, p.cmd.Env = os.Stderr, append([]string{"STREAMSQL_LOG_LEVEL=warn"}, os.Environ()...)
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := p.cmd.Start(); err != nil {
		return err
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	_, address, listening := strings.Cut(line, "listening on ")
	if !listening {
		p.Kill()
		return errors.Join(fmt.Errorf("%s did not say where it listens (%s)", p.binary, p.cmd.ProcessState), err)
	}
	p.address, p.HTTP, _ = strings.Cut(strings.TrimSpace(address), " and ")
	return nil
}

// URL returns the connection string.
func (p *Process) URL() string { return "postgres://test@" + p.address + "/test?sslmode=disable" }

// Kill ends the server with SIGKILL, unless it has already ended.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

// Restart kills the server, and starts it again on the same data directory.
func (p *Process) Restart() error {
	p.Kill()
	return p.start()
}

// Stop ends the server with SIGTERM, and fails unless it exits cleanly.
func (p *Process) Stop() error {
	return errors.Join(p.cmd.Process.Signal(syscall.SIGTERM), p.cmd.Wait())
}

// PeakMemory returns the most bytes that a server which has ended had resident.
func (p *Process) PeakMemory() int64 {
	return p.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
}

// ID is the process's while it runs.
func (p *Process) ID() int { return p.cmd.Process.Pid }
