package file

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/streamsql/streamsql/connector/record"
)

// A stream is a rewritten text, which readers take in turn. To go back, or on after a restart, it starts again.
type stream struct {
	mu     sync.Mutex
	handle *handle
	text   *text // nil before the start and after the end

	offset   int64
	lines    newlines // before offset
	ahead    []byte   // what has been read from offset on
	consumed int64    // of the file, as far as progress has been told
}

// load reads the records that start in the size bytes at from into a chunk.
func (s *stream) load(source *source, c *chunk, from int64, size int) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err = s.seek(source, c.partition, from); errors.Is(err, io.EOF) {
		return errShrunk(c.handle.path, from)
	} else if err != nil {
		return err
	}
	var end int
	c.lines = int64(s.lines)
	c.buf, end, err = record.Load(c.framing(), append(c.buf[:0], s.ahead...), s.text, size)
	c.loaded, c.atEnd = c.buf[:end], end == len(c.buf)
	s.offset, s.lines, s.ahead = from+int64(end), s.lines+newlines(bytes.Count(c.loaded, newline)), append(s.ahead[:0], c.buf[end:]...)
	if consumed, _ := s.text.file.Seek(0, io.SeekCurrent); consumed > s.consumed {
		source.progress.advance(consumed - s.consumed)
		s.consumed = consumed
	}
	if err != nil || c.atEnd {
		s.release()
	}
	return err
}

func (s *stream) seek(source *source, partition string, offset int64) (err error) {
	if s.text == nil || offset < s.offset {
		s.release()
		if s.handle, err = source.open(partition); err != nil {
			return err
		}
		if s.text, err = s.handle.unpack(source.format); err != nil {
			return err
		}
		s.offset, s.lines = 0, 0
	}
	ahead := bytes.NewReader(s.ahead)
	if _, err = io.CopyN(&s.lines, io.MultiReader(ahead, s.text), offset-s.offset); err != nil {
		s.release()
		return err
	}
	s.offset, s.ahead = offset, s.ahead[len(s.ahead)-ahead.Len():]
	return nil
}

func (s *stream) release() {
	if s.text != nil {
		s.text.close()
	}
	s.handle.close()
	s.handle, s.text, s.ahead = nil, nil, nil
}

func (s *stream) close() {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.release()
	}
}
