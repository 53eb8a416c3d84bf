package file

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
)

// An Input is standard input. It is copied to a temporary file as it comes, so any number of readers may read it.
type Input struct {
	reader io.Reader
	// name is that of its partition. It is new in each process, whose input is.
	name string

	mu      sync.Mutex
	taken   bool
	state   copied
	changed chan struct{}
}

// copied is how far the copy has come. It has no format until the first bytes have.
type copied struct {
	handle
	ended bool
	err   error
}

// NewInput reads nothing yet.
func NewInput(r io.Reader) *Input {
	return &Input{reader: r, name: "standard input " + rand.Text(), changed: make(chan struct{})}
}

var errInputRead = sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "an earlier statement has read standard input").
	WithHint("Read other data from a file.")

// Take gives the input to a COPY, unless something else has begun to read it.
func (in *Input) Take() (io.Reader, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.taken {
		return nil, errInputRead
	}
	in.taken, in.state.err = true, errInputRead
	return in.reader, nil
}

// look starts the copy, unless it has been. changed is closed when there is more to see.
func (in *Input) look(given format) (_ copied, changed <-chan struct{}) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if !in.taken {
		in.taken, in.state.path = true, "-"
		go func() {
			err := in.copy(given)
			in.update(func(c *copied) { c.ended, c.err = true, c.explain(err) })
		}()
	}
	return in.state, in.changed
}

func (in *Input) update(change func(*copied)) {
	in.mu.Lock()
	defer in.mu.Unlock()
	change(&in.state)
	close(in.changed)
	in.changed = make(chan struct{})
}

func (in *Input) copy(given format) error {
	text, err := unpack(in.reader, given, "")
	if err != nil {
		return err
	}
	defer text.close()
	if text.format == asParquet {
		return sqlerr.Unsupported("Parquet on standard input").WithHint("Name the file.")
	}
	file, err := os.CreateTemp("", "streamsql-stdin-")
	if err != nil || os.Remove(file.Name()) != nil {
		return errWrite(os.TempDir(), err)
	}
	in.update(func(c *copied) { c.file, c.format = file, text.format })
	for buf := make([]byte, stride); err == nil; {
		var n int
		n, err = text.Read(buf)
		if _, err := file.Write(buf[:n]); err != nil {
			return errWrite(os.TempDir(), err)
		}
		in.update(func(c *copied) { c.size += int64(n) })
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// piped is one source's view of standard input.
type piped struct {
	*source
	mu      sync.Mutex
	end     int64
	changed <-chan struct{}
}

func (p *piped) List(context.Context) (_ exec.Listing, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var now copied
	switch now, p.changed = p.access.Stdin.look(p.format); {
	case now.ended && now.err == nil:
		p.end = now.size
	case now.size > 0:
		p.end, err = now.wholeEnd(p.end, now.format)
	default:
		err = now.err
	}
	// After an error there is one offset more, whose fetch reports it. An error here would only be retried.
	partition := exec.Partition{Name: p.access.Stdin.name, End: p.end, Open: !now.ended}
	if now.err != nil {
		partition.End++
	}
	return exec.Listing{Partitions: []exec.Partition{partition}, Stride: stride}, err
}

func (p *piped) Wait(ctx context.Context) {
	p.mu.Lock()
	changed := p.changed
	p.mu.Unlock()
	select {
	case <-changed:
	case <-ctx.Done():
	}
}

func (p *piped) open(partition string) (*handle, error) {
	if partition != p.access.Stdin.name {
		return nil, exec.Gone("the standard input of an earlier run cannot be read again").
			WithHint("Give the stream a retention, so that it stores its rows.")
	}
	now, _ := p.access.Stdin.look(p.format)
	return &now.handle, now.err
}
