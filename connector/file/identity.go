package file

import (
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/jackc/pgerrcode"
	"github.com/zeebo/xxh3"

	"github.com/streamsql/streamsql/sqlerr"
)

// markSize is the most bytes by which a file is known.
const markSize = 1 << 10

// An identity is all that it takes to find a followed file again, whatever it has been renamed or copied to.
// It is the name of the file's partition, so the engine keeps it.
type identity struct {
	firstPath  string
	firstInode uint64
	// The file's mark is the bytes before markEnd, which tell it from another that gets its inode or its name.
	markEnd int64
	markSum uint64
	// generation counts the truncations after which the mark was the same.
	generation int
}

const identityForm = "#%x-%x-%x-%d"

func (id identity) String() string {
	return id.firstPath + fmt.Sprintf(identityForm, id.firstInode, id.markEnd, id.markSum, id.generation)
}

func parseIdentity(name string) (id identity) {
	at := max(strings.LastIndexByte(name, '#'), 0)
	id.firstPath = name[:at]
	_, _ = fmt.Sscanf(name[at:], identityForm, &id.firstInode, &id.markEnd, &id.markSum, &id.generation) // String wrote it, or Label finds that it did not
	return id
}

// Label returns the name of a partition for people: if it is a file's, the path at which that was first seen.
func Label(partition string) string {
	if id := parseIdentity(partition); id.String() == partition {
		return id.firstPath
	}
	return partition
}

func inodeOf(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

func identify(h *handle, markEnd int64) (id identity, err error) {
	id = identity{firstPath: h.path, firstInode: inodeOf(h.info), markEnd: markEnd}
	id.markSum, err = id.sum(h.from(0))
	return id, err
}

func (id identity) sum(r io.Reader) (_ uint64, err error) {
	start := max(id.markEnd-markSize, 0)
	if seeker, ok := r.(io.Seeker); ok {
		_, err = seeker.Seek(start, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, r, start)
	}
	hash := xxh3.New()
	if err == nil {
		_, err = io.CopyN(hash, r, id.markEnd-start)
	}
	return hash.Sum64(), err
}

// marks reports whether some bytes have the mark.
func (id identity) marks(r io.Reader) bool {
	sum, err := id.sum(r)
	return err == nil && sum == id.markSum
}

// rotatedName is what logrotate and its like make of a name: app.log.1, app.log-20240101 or app.log.2.gz.
var rotatedName = regexp.MustCompile(`^(.*\.[A-Za-z]+)[.-]\d[\d._-]*(\.gz|\.zst)?$`)

func isRotated(path string) bool { return rotatedName.MatchString(path) }

func unrotated(path string) string { return rotatedName.ReplaceAllString(path, "$1") }

// find opens a followed file where it is now: under any name in its directory or, failing that, as a copy under its
// own name or a rotated one. It returns nil if there is none.
func (f *follower) find(file *followed) (*handle, error) {
	if file.gone {
		return nil, nil
	}
	isSame := func(h *handle) bool { return inodeOf(h.info) == file.inode }
	if h, err := f.tryPaths(file, []string{file.path}, isSame); h != nil || err != nil {
		return h, err
	}
	dir := filepath.Dir(file.path)
	_, entries, err := f.access.inspect(dir)
	if err != nil {
		return nil, unlessAbsent(errRead(dir, err))
	}
	paths := matching(dir, entries, "*")
	if h, _ := f.tryPaths(file, paths, isSame); h != nil { // others' files need not be readable
		return h, nil
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return unrotated(path) != unrotated(file.firstPath) })
	return f.tryPaths(file, paths, func(h *handle) bool {
		return !slices.ContainsFunc(f.files, func(other *followed) bool { return !other.gone && other.inode == inodeOf(h.info) })
	})
}

// tryPaths opens the first file that suits, has the mark, and has lost nothing.
func (f *follower) tryPaths(file *followed, paths []string, suits func(*handle) bool) (_ *handle, failure error) {
	for _, path := range paths {
		h, err := f.access.openHandle(path)
		if unlessAbsent(err) != nil {
			failure = err
		}
		if err == nil && h.info.Mode().IsRegular() && suits(h) && file.marks(h.from(0)) && (h.size >= file.end || f.isFinished(h)) {
			file.path, file.inode = path, inodeOf(h.info)
			return h, nil
		}
		h.close()
	}
	return nil, failure
}

// isFinished reports whether a file's offsets count something other than its bytes.
func (f *follower) isFinished(h *handle) bool {
	text, err := h.unpack(f.format)
	if err != nil {
		return false
	}
	defer text.close()
	return text.rewritten || text.format == asParquet
}

// isCopy reports whether a file is a rotated copy, maybe compressed, of one that has been followed.
func (f *follower) isCopy(h *handle) bool {
	return isRotated(h.path) && slices.ContainsFunc(f.files, func(file *followed) bool {
		if unrotated(file.firstPath) != unrotated(h.path) {
			return false
		}
		text, err := h.unpack(f.format)
		if err != nil {
			return false
		}
		defer text.close()
		return file.marks(text)
	})
}

func unlessAbsent(err error) error {
	if err != nil && sqlerr.From(err).Code == pgerrcode.UndefinedFile {
		return nil
	}
	return err
}
