package file

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/streamsql/streamsql/connector/parquet"
	"github.com/streamsql/streamsql/exec"
)

// edgeSize is how much of each end of a settled file goes into its name.
const edgeSize = 32 << 10

// settled is files that do not change. Each is named by an identity that sums its two ends, so that a reader which goes
// on after a crash does not take a rewritten file for the one whose rows it has shown.
type settled struct {
	*source
	checked sync.Map // the names that this process has given or verified
}

func (s *settled) List(context.Context) (exec.Listing, error) {
	files, err := s.access.list(s.path)
	if err == nil && len(files) == 0 {
		err = s.access.errNoMatch(s.path).WithHint("To wait for files, declare a stream with follow = true. To write them, use CREATE SINK.")
	}
	listing, size := exec.Listing{Stride: stride}, int64(0)
	for i := 0; err == nil && i < len(files); i++ {
		var p exec.Partition
		p, err = s.describe(files[i].path, &listing)
		listing.Partitions, size = append(listing.Partitions, p), size+files[i].Size()
	}
	s.progress.expect(size)
	return listing, err
}

func (s *settled) describe(path string, listing *exec.Listing) (p exec.Partition, err error) {
	h, err := s.access.openHandle(path)
	if err != nil {
		return p, err
	}
	defer h.close()
	id := identity{firstPath: path, markEnd: h.size}
	if id.markSum, err = sumEdges(h, h.size); err != nil {
		return p, err
	}
	p.Name = id.String()
	s.checked.Store(p.Name, true)
	p.End, err = s.measure(h, listing)
	return p, err
}

// sumEdges hashes both ends of the first bytes of a file.
func sumEdges(h *handle, size int64) (uint64, error) {
	head, hash := min(size, edgeSize), xxh3.New()
	tail := max(size-edgeSize, head)
	_, err := io.Copy(hash, io.MultiReader(io.NewSectionReader(h.file, 0, head), io.NewSectionReader(h.file, tail, size-tail)))
	return hash.Sum64(), h.explain(err)
}

func (s *settled) measure(h *handle, listing *exec.Listing) (end int64, err error) {
	text, err := h.unpack(s.format)
	if err != nil {
		return 0, err
	}
	defer text.close()
	switch {
	case text.format == asParquet:
		listing.Stride = parquet.Stride
		return h.countRows()
	case !text.rewritten:
		return h.size, nil
	case h.size < stride/4: // to know their ends lets a round read many small files at once
		if size, err := io.CopyN(io.Discard, text, 4*stride); errors.Is(err, io.EOF) {
			return size, nil
		}
	}
	return exec.Unmeasured, nil
}

// Wait is never needed, as the first listing is the last.
func (*settled) Wait(ctx context.Context) { <-ctx.Done() }

// open takes a partition's name, or just a path.
func (s *settled) open(name string) (*handle, error) {
	h, err := s.access.openHandle(Label(name))
	if _, checked := s.checked.Load(name); err != nil || checked || h.path == name {
		return h, err
	}
	id := parseIdentity(name)
	sum, err := sumEdges(h, id.markEnd)
	if err == nil && sum != id.markSum {
		err = exec.Gone(`file "%s" has changed since it was first read`, h.path).WithHint("Restore the file, or create what reads it again.")
	}
	if err != nil {
		h.close()
		return nil, err
	}
	s.checked.Store(name, true)
	return h, nil
}
