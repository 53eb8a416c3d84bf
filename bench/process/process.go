// Package process starts the programs that are measured, and says what they cost. It needs Linux.
package process

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// Cores is how many threads, workers or slots each engine is given.
const Cores = 2

// Loopback is where every server listens.
const Loopback = "127.0.0.1"

// A Cost is what one run took.
type Cost struct {
	Wall, CPU time.Duration
	PeakBytes int64
}

// Command returns a command that does not outlive the context, or this program.
func Command(ctx context.Context, words ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// Run runs a command to its end. An error includes what it wrote to standard error.
func Run(cmd *exec.Cmd) (Cost, error) {
	if err := ForgetPeak(); err != nil {
		return Cost{}, err
	}
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return Cost{}, fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, &complaints)
	}
	state := cmd.ProcessState
	return Cost{time.Since(began), state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss << 10}, nil
}

// ForgetPeak resets this program's peak memory, from which Linux starts that of a child.
func ForgetPeak() error {
	debug.FreeOSMemory()
	return os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

// FreePorts returns n different loopback ports on which nothing listens.
func FreePorts(n int) ([]int, error) {
	ports := make([]int, n)
	for i := range ports {
		listener, err := net.Listen("tcp", Loopback+":0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports[i] = listener.Addr().(*net.TCPAddr).Port
	}
	return ports, nil
}

// AwaitIdle returns when a process has all but stopped working for a second.
func AwaitIdle(id int) error {
	p, err := procfs.NewProc(id)
	for before := math.Inf(-1); err == nil; time.Sleep(time.Second) {
		var stat procfs.ProcStat
		if stat, err = p.Stat(); stat.CPUTime()-before < 0.05 {
			break
		}
		before = stat.CPUTime()
	}
	return err
}
