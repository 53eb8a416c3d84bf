package file

import (
	"bytes"
	"io"
	"sync"
)

var newline = []byte{'\n'}

// A lineCounter counts lines only when something is wrong, and then from where it last did.
type lineCounter struct {
	mu            sync.Mutex
	offset, lines int64
}

// before returns how many lines end before an offset.
func (l *lineCounter) before(h *handle, offset int64) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	var between newlines
	_, _ = io.CopyN(&between, h.from(min(offset, l.offset)), max(offset-l.offset, l.offset-offset)) // these bytes have been read before
	if offset < l.offset {
		between = -between
	}
	l.offset, l.lines = offset, l.lines+int64(between)
	return l.lines
}

// newlines counts those that are written to it.
type newlines int64

func (n *newlines) Write(p []byte) (int, error) {
	*n += newlines(bytes.Count(p, newline))
	return len(p), nil
}
