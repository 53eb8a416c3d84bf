package process

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"time"
)

const pollInterval = 100 * time.Millisecond

// A Server is a program that runs until it is stopped, and writes to a log.
type Server struct {
	*os.Process
	log   string
	ended chan struct{}
}

// Start starts a server whose output goes to a new file.
func Start(cmd *exec.Cmd, log string) (*Server, error) {
	file, err := os.Create(log)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	cmd.Stdout, cmd.Stderr = file, file
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &Server{cmd.Process, log, make(chan struct{})}
	go func() {
		_ = cmd.Wait() // any end is unexpected, but for the one that Stop asks for
		close(s.ended)
	}()
	return s, nil
}

// Await waits for some words in the log. Until a server says that it listens, its port could be another program's.
func (s *Server) Await(words string) error {
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(pollInterval) {
		if text, err := os.ReadFile(s.log); err != nil || bytes.Contains(text, []byte(words)) {
			return err
		}
		if err := s.Alive(); err != nil {
			return err
		}
	}
	return s.failure(fmt.Sprintf("never said %q", words))
}

// Alive fails if the server has ended.
func (s *Server) Alive() error {
	select {
	case <-s.ended:
		return s.failure("ended")
	default:
		return nil
	}
}

func (s *Server) failure(what string) error {
	text, _ := os.ReadFile(s.log)
	return fmt.Errorf("a server %s; %s ends:\n%s", what, s.log, text[max(0, len(text)-4000):])
}

// Stop sends a signal and waits for the server to end.
func (s *Server) Stop(signal os.Signal) {
	_ = s.Signal(signal) // it may have ended already
	<-s.ended
}
