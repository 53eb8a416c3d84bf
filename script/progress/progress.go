// Package progress draws a bar on a terminal, and keeps it out of the way of other output.
package progress

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/streamsql/streamsql/connector/file"
)

const (
	// The bar appears once nothing has been printed for barDelay, so that quick or talkative scripts show none.
	barDelay   = 500 * time.Millisecond
	barRefresh = 100 * time.Millisecond
	barWidth   = 30
	eraseLine  = "\r\x1b[K"
)

// A Bar shows on a terminal how much of its files a script has read. A nil one does nothing.
type Bar struct {
	meter    *file.Meter
	terminal *os.File

	mu             sync.Mutex
	shown, stopped bool
	quietSince     time.Time
}

// Start draws until Stop. It returns nil unless it is given a terminal.
func Start(meter *file.Meter, terminal *os.File) *Bar {
	if info, err := terminal.Stat(); err != nil || info.Mode()&os.ModeCharDevice == 0 || os.Getenv("TERM") == "dumb" {
		return nil
	}
	b := &Bar{meter: meter, terminal: terminal, quietSince: time.Now()}
	go func() {
		for b.draw() {
			time.Sleep(barRefresh)
		}
	}()
	return b
}

// draw reports whether to go on.
func (b *Bar) draw() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	done, total := b.meter.Read()
	if b.stopped || done == total || time.Since(b.quietSince) < barDelay {
		b.erase()
		return !b.stopped
	}
	filled := int(barWidth * done / total)
	_, err := fmt.Fprintf(b.terminal, "%s%3d%% [%s%s] %s of %s", eraseLine, 100*done/total,
		strings.Repeat("=", filled), strings.Repeat(" ", barWidth-filled), humanize.Bytes(uint64(done)), humanize.Bytes(uint64(total)))
	b.shown = err == nil
	return b.shown
}

func (b *Bar) erase() {
	if b.shown {
		_, _ = b.terminal.WriteString(eraseLine) // a broken terminal shows nothing either
		b.shown = false
	}
}

// Hide keeps the line clear for other output, until resume.
func (b *Bar) Hide() (resume func()) {
	if b == nil {
		return func() {}
	}
	b.mu.Lock()
	b.erase()
	return func() {
		b.quietSince = time.Now()
		b.mu.Unlock()
	}
}

// Stop erases it for good.
func (b *Bar) Stop() {
	if resume := b.Hide(); b != nil {
		b.stopped = true
		resume()
	}
}
