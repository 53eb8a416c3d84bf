package storage

import (
	"fmt"
	"log/slog"
	"os"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// An Exiter is a simulated file system that stands in for the end of the process.
// If Exit returns, nothing that the store does or says afterwards may count.
type Exiter interface{ Exit() }

type logger struct{ files vfs.FS }

func (logger) Infof(string, ...any) {}

func (logger) Errorf(format string, args ...any) { slog.Error(fmt.Sprintf(format, args...)) }

// Fatalf ends the process: Pebble would report the failed write as done.
func (l logger) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	if simulated, is := l.files.(Exiter); is {
		simulated.Exit()
		return
	}
	os.Exit(1)
}

// orExit runs a write to Pebble. Once its log has failed, that panics with a lock held. If a statement or view
// recovered from it, as they do from other panics, every later write would wait for ever.
func (s *Store) orExit(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("cannot write to the data directory: %v", cause)
			s.log.Fatalf("%v", err)
		}
	}()
	return do()
}
