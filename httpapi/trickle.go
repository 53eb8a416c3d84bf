package httpapi

import (
	"sync"
	"time"
)

// keepAlive is well under the time after which proxies close a silent connection.
var keepAlive = 15 * time.Second

// A trickle is a reply of lines that may never end. It sends a filler now and then, which its client skips.
type trickle struct {
	*exchange
	filler []byte
	// isCut says that a write has failed, perhaps within a line, so that nothing may follow.
	isCut bool

	writing sync.Mutex // fillers come from another goroutine, and only between lines
	timer   *time.Timer
}

// start sends the headers and any first lines. stop must follow, before the handler returns.
func (t *trickle) start(mediaType string, first []byte) error {
	t.writer.Header().Set("Content-Type", mediaType)
	t.writer.Header().Set("X-Accel-Buffering", "no")
	t.closeAfterReply() // if it is cancelled, so is the next request on its connection
	t.started = true
	t.writing.Lock()
	defer t.writing.Unlock()
	t.timer = time.AfterFunc(keepAlive, t.fill)
	return t.send(first, patience)
}

func (t *trickle) fill() {
	t.writing.Lock()
	defer t.writing.Unlock()
	if t.timer == nil {
		return
	}
	if err := t.send(t.filler, patience); err != nil {
		t.cancel(err)
	}
	t.timer.Reset(keepAlive)
}

func (t *trickle) stop() {
	t.writing.Lock()
	defer t.writing.Unlock()
	if t.timer != nil {
		t.timer.Stop()
		t.timer = nil
	}
}

func (t *trickle) writeLines(lines []byte) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	err := t.write(lines)
	t.isCut = t.isCut || err != nil
	return err
}
