package file

import (
	"bytes"
	"path/filepath"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/streamsql/streamsql/vector"
)

const (
	// writeSize repays opening a file for one write, and stays in a core's cache.
	writeSize = 256 << 10
	// bufferLimit bounds the buffers of all of a writer's partitions.
	bufferLimit = 16 << 20
)

// A part is the file that a writer is filling for one partition.
type part struct {
	path    string // where it will be, under the sink's directory
	created bool
	buffer  []byte
}

// A writer has a file open only while it writes to it, so any number of partitions needs one descriptor.
type writer struct {
	staging     *staging
	partitioner *partitioner
	extension   string
	header      []byte
	appendRow   func(dst []byte, b *vector.Batch, row int) []byte
	survey      func(*vector.Batch) // if set, it comes before the rows of each batch

	parts    map[string]*part // by the partitioner's key
	buffered int              // the capacity of their buffers
}

func (w *writer) Write(b *vector.Batch) error {
	if len(b.Weights) > 0 {
		b = b.Flattened()
	}
	if w.survey != nil {
		w.survey(b)
	}
	for row := 0; row < b.Len; {
		p, err := w.partOf(b, row)
		if err != nil {
			return err
		}
		w.buffered -= cap(p.buffer)
		for end := w.partitioner.runEnd(b, row); row < end; row++ {
			p.buffer = w.appendRow(p.buffer, b, row)
		}
		w.buffered += cap(p.buffer)
		if err := w.makeRoom(p); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) partOf(b *vector.Batch, row int) (*part, error) {
	key := w.partitioner.key(b, row)
	if p := w.parts[string(key)]; p != nil {
		return p, nil
	}
	dir, err := w.partitioner.directory(b, row)
	if err != nil {
		return nil, err
	}
	id, err := uuid.NewV7() // which sorts by time
	if err != nil {
		return nil, err
	}
	p := &part{path: filepath.Join(dir, "part-"+id.String()+w.extension), buffer: bytes.Clone(w.header)}
	w.parts[string(key)], w.buffered = p, w.buffered+cap(p.buffer)
	return p, nil
}

// makeRoom follows each addition to a part.
func (w *writer) makeRoom(grown *part) error {
	if len(grown.buffer) >= writeSize {
		if err := w.flush(grown, false); err != nil {
			return err
		}
	}
	if w.buffered <= bufferLimit {
		return nil
	}
	for _, p := range w.parts {
		if err := w.flush(p, false); err != nil {
			return err
		}
		p.buffer = nil
	}
	w.buffered = 0
	return nil
}

func (w *writer) flush(p *part, sync bool) error {
	if len(p.buffer) == 0 && !sync {
		return nil
	}
	err := w.staging.write(p.path, p.buffer, !p.created, sync)
	p.buffer, p.created = p.buffer[:0], true
	return err
}

// finish starts to sync the files written so far, and returns their paths. Later rows go to new ones.
func (w *writer) finish(syncs *errgroup.Group) (paths []string) {
	for _, p := range w.parts {
		syncs.Go(func() error { return w.flush(p, true) })
		paths = append(paths, p.path)
	}
	clear(w.parts)
	w.buffered = 0
	return paths
}
