package file

import (
	"path/filepath"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/streamsql/streamsql/vector"
)

// bufferLimit bounds the buffers of all of a writer's partitions.
const bufferLimit = 16 << 20

// A part is the file that a writer is filling for one partition.
type part struct {
	path    string // where it will be, under the sink's directory
	key     string // the partitioner's
	written int64
	encoder
}

// A writer has a file open only while it writes to it, so any number of partitions needs one descriptor.
type writer struct {
	staging     *staging
	partitioner *partitioner
	rollSize    int64
	encoding

	parts    map[string]*part // by the partitioner's key
	buffered int              // what they hold
	rolled   []string         // the paths of those that have reached rollSize, and been synced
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
		end := w.partitioner.runEnd(b, row)
		w.buffered -= p.Held()
		if err := p.Add(b, row, end); err != nil {
			return err
		}
		if err := w.makeRoom(p); err != nil {
			return err
		}
		row = end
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
	p := &part{path: filepath.Join(dir, "part-"+id.String()+w.extension), key: string(key), encoder: w.newEncoder()}
	w.parts[p.key], w.buffered = p, w.buffered+p.Held()
	return p, nil
}

// makeRoom follows each addition to a part, and counts what that holds again.
func (w *writer) makeRoom(grown *part) error {
	if grown.Full() {
		if err := w.flush(grown); err != nil {
			return err
		}
	}
	if w.buffered += grown.Held(); w.buffered <= bufferLimit {
		return nil
	}
	for _, p := range w.parts {
		if err := w.flush(p); err != nil {
			return err
		}
	}
	w.buffered = 0
	return nil
}

// flush writes what a part holds, and ends its file if that is now large enough.
func (w *writer) flush(p *part) error {
	if err := w.write(p, false); err != nil || p.written < w.rollSize {
		return err
	}
	delete(w.parts, p.key)
	w.rolled = append(w.rolled, p.path)
	return w.write(p, true)
}

func (w *writer) write(p *part, last bool) error {
	data, err := p.Drain(last)
	if err != nil || len(data) == 0 && !last {
		return err
	}
	err = w.staging.write(p.path, data, p.written, last)
	p.written += int64(len(data))
	return err
}

// finish starts to sync the files written so far, and returns their paths. Later rows go to new ones.
func (w *writer) finish(syncs *errgroup.Group) (paths []string) {
	paths, w.rolled = w.rolled, nil
	for _, p := range w.parts {
		syncs.Go(func() error { return w.write(p, true) })
		paths = append(paths, p.path)
	}
	clear(w.parts)
	w.buffered = 0
	return paths
}
