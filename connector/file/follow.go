package file

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/streamsql/streamsql/connector/parquet"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
)

const (
	// pollEvery is the least pause between looks. With many files it is longer, to keep looking to a tenth of a core.
	pollEvery = 50 * time.Millisecond
	// mostLooks bounds one listing while files keep coming.
	mostLooks = 5
	// abandonedAfter is how long a file that is cut short may go unchanged before that is an error.
	abandonedAfter = time.Minute
)

// A follower is files that grow, move, are truncated and are joined by others.
type follower struct {
	*source
	mu     sync.Mutex
	files  []*followed // all that there have been, in the order of their coming
	byName map[string]*followed
	strays map[uint64]stray // by inode
	pause  time.Duration
}

// A followed file is one partition. One that is truncated, or replaced, goes on as another.
type followed struct {
	identity
	name string
	// Where it is now, and what was last seen there.
	path     string
	inode    uint64
	size     int64
	modified time.Time

	end      int64
	gone     bool
	finished bool // it is in a format to which nothing is appended
	isTable  bool // Parquet
}

func (f *follower) add(id identity) *followed {
	file := &followed{identity: id, name: id.String(), path: id.firstPath, inode: id.firstInode}
	f.files, f.byName[file.name] = append(f.files, file), file
	if id.generation--; f.byName[id.String()] != nil {
		f.byName[id.String()].gone = true
	}
	return file
}

// named returns a file that a listing has had, maybe before a restart.
func (f *follower) named(name string) *followed {
	if file := f.byName[name]; file != nil {
		return file
	}
	return f.add(parseIdentity(name))
}

func (f *follower) recall(partitions []exec.Partition) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range partitions {
		file := f.named(p.Name)
		file.end = max(file.end, p.End)
	}
}

func (f *follower) open(name string) (*handle, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	file := f.named(name)
	h, err := f.find(file)
	if h == nil && err == nil {
		return nil, exec.Gone(`file "%s" was removed or truncated before it had been read`, file.firstPath).
			WithHint("Keep a rotated file, uncompressed and in the same directory, until the next checkpoint.")
	}
	if h != nil {
		h.verify = func() bool { return file.marks(h.from(0)) }
	}
	return h, err
}

func (f *follower) List(context.Context) (exec.Listing, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	began := time.Now()
	defer func() { f.pause = 10 * time.Since(began) }()
	// A new file may have come after another that was rotated during the look. Listed without that, it would make it late.
	var err error
	for looks, had := 0, -1; err == nil && looks < mostLooks && len(f.files) > had; looks++ {
		had = len(f.files)
		err = f.update()
	}
	listing := exec.Listing{Endless: true, Stride: stride}
	for _, file := range f.files {
		if file.gone {
			continue
		}
		if file.isTable {
			listing.Stride = parquet.Stride
		}
		// One that has been rotated holds no watermark back, though what is still written to it is read.
		open := !file.finished && file.path == file.firstPath && !isRotated(file.path)
		listing.Partitions = append(listing.Partitions, exec.Partition{Name: file.name, End: file.end, Open: open})
	}
	return listing, err
}

func (f *follower) Wait(ctx context.Context) {
	f.mu.Lock()
	pause := max(f.pause, pollEvery)
	f.mu.Unlock()
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}

// update measures the files that are known, and then takes up the others.
func (f *follower) update() error {
	matches, err := f.access.list(f.path)
	if err != nil {
		return err
	}
	byPath, known := make(map[string]match, len(matches)), map[uint64]bool{}
	for _, m := range matches {
		byPath[m.path] = m
	}
	for _, file := range f.files {
		if m, found := byPath[file.path]; !file.gone && (!found || !file.isAsSeen(m)) {
			if err := f.revisit(file); err != nil {
				return err
			}
		}
		known[file.inode] = known[file.inode] || !file.gone
	}
	for _, m := range matches {
		if known[inodeOf(m)] || m.Size() == 0 {
			continue
		}
		known[inodeOf(m)] = true
		if err := f.takeUp(m); err != nil && !isBeingWritten(err, m.ModTime()) {
			return err
		}
	}
	return nil
}

func (file *followed) isAsSeen(m match) bool {
	return inodeOf(m) == file.inode && m.Size() == file.size && m.ModTime().Equal(file.modified)
}

func isBeingWritten(err error, modified time.Time) bool {
	message := sqlerr.From(err).Message
	return time.Since(modified) < abandonedAfter && (message == record.ErrCutShort.Message || message == parquet.ErrUnfinished.Message)
}

func (f *follower) revisit(file *followed) error {
	h, err := f.find(file)
	if file.gone = h == nil && err == nil; h == nil {
		return err
	}
	defer h.close()
	if file.isAsSeen(match{h.path, h.info}) {
		return nil
	}
	if err = f.measure(file, h); err != nil && isBeingWritten(err, h.info.ModTime()) {
		return nil
	}
	return err
}

// measure moves a file's end over the whole records that it has gained.
func (f *follower) measure(file *followed, h *handle) error {
	text, err := h.unpack(f.format)
	if err != nil {
		return err
	}
	defer text.close()
	var end int64
	var suspect bool
	switch file.isTable, file.finished = text.format == asParquet, text.format == asParquet || text.rewritten; {
	case file.isTable:
		end, err = h.countRows()
	case text.rewritten:
		end, err = io.Copy(io.Discard, text)
	default:
		if end, err = h.wholeEnd(file.end, text.format); err == nil && text.format.isDelimited() {
			suspect, err = f.checkStray(h, end)
		}
	}
	if err == nil {
		file.end = max(file.end, end)
	}
	if err == nil && !suspect { // or else the next look measures it again
		file.size, file.modified = h.info.Size(), h.info.ModTime()
	}
	return h.explain(err)
}

// takeUp begins to follow a file once it has a whole record, unless it is a rotated copy of one that has been.
func (f *follower) takeUp(m match) error {
	h, err := f.access.openHandle(m.path)
	if err != nil {
		return unlessAbsent(err)
	}
	defer h.close()
	if inodeOf(h.info) != inodeOf(m) || f.isCopy(h) {
		return nil
	}
	var seen followed
	if err := f.measure(&seen, h); err != nil || seen.end == 0 {
		return err
	}
	markEnd, err := f.markEnd(&seen, h)
	if err != nil || markEnd == 0 {
		return err
	}
	id, err := identify(h, markEnd)
	if errors.Is(err, io.EOF) {
		return nil // it has just been truncated
	} else if err != nil {
		return h.explain(err)
	}
	for f.byName[id.String()] != nil {
		id.generation++
	}
	file := f.add(id)
	file.end, file.size, file.modified, file.finished, file.isTable = seen.end, seen.size, seen.modified, seen.finished, seen.isTable
	return nil
}

// markEnd returns the end of the bytes by which a file will be known: of its first record if it can grow,
// and otherwise of the file. It is zero if there is only a header.
func (f *follower) markEnd(seen *followed, h *handle) (int64, error) {
	if seen.finished {
		return h.size, nil
	}
	h.size = seen.end
	c, err := f.inspect(h)
	if err != nil || c.start == seen.end {
		return 0, err
	}
	_, size, err := record.Load(c.framing(), nil, h.from(c.start), 1)
	return c.start + int64(size), h.explain(err)
}
