package record

import "io"

// Lines returns a reader of the lines that a function appends, one for each call and with no line end, until io.EOF.
func Lines(next func(dst []byte) ([]byte, error)) io.Reader { return &lines{next: next} }

type lines struct {
	next         func([]byte) ([]byte, error)
	line, unread []byte
	err          error
}

func (l *lines) Read(p []byte) (int, error) {
	if len(l.unread) == 0 && l.err == nil {
		if l.line, l.err = l.next(l.line[:0]); l.err == nil {
			l.line = append(l.line, '\n')
			l.unread = l.line
		}
	}
	n := copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, l.err
}
