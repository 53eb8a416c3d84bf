package pgwire

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"time"
)

// maxReadAhead bounds what is kept of the messages that a client sends during a continuous query.
const maxReadAhead = 1 << 20

// An input reads from the client. It can also watch for the client to leave while nothing else reads.
type input struct {
	socket  net.Conn
	ahead   bytes.Buffer // read while watching
	err     error        // of the last Read
	watched chan struct{}
}

func (in *input) Read(p []byte) (n int, err error) {
	if in.ahead.Len() > 0 {
		return in.ahead.Read(p)
	}
	n, in.err = in.socket.Read(p)
	return n, in.err
}

// watch calls gone if the client leaves before unwatch. Read may not be called in between.
// It costs a goroutine, so it is only for statements that would not end by themselves.
func (in *input) watch(gone func()) {
	in.watched = make(chan struct{})
	go func() {
		defer close(in.watched)
		_, err := io.CopyN(&in.ahead, in.socket, int64(maxReadAhead-in.ahead.Len()))
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			gone()
		}
	}()
}

func (in *input) unwatch() {
	if in.watched == nil {
		return
	}
	_ = in.socket.SetReadDeadline(time.Now())
	<-in.watched
	_ = in.socket.SetReadDeadline(time.Time{})
	in.watched = nil
}
