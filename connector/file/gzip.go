package file

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
)

// gzipMembers reads one member after another. Left to do that, the library takes a file that is cut inside
// a later member's name for a whole one.
type gzipMembers struct {
	in     *bufio.Reader
	member gzip.Reader
	inside bool
	err    error
}

func (g *gzipMembers) Read(p []byte) (n int, _ error) {
	for n == 0 && len(p) > 0 && g.err == nil {
		if !g.inside {
			g.err = g.begin()
		} else if n, g.err = g.member.Read(p); errors.Is(g.err, io.EOF) {
			g.inside, g.err = false, nil
		}
	}
	return n, g.err
}

func (g *gzipMembers) begin() error {
	if _, err := g.in.Peek(1); err != nil {
		return err
	}
	err := g.member.Reset(g.in)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	g.member.Multistream(false)
	g.inside = true
	return err
}
