package file

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/streamsql/streamsql/storage/disk"
)

// staging keeps a sink's files hidden until they are committed. The one that will be a=1/part-ID.csv
// is until then .TOKEN-part-ID.csv.tmp, at the top of the directory.
type staging struct {
	access  Access
	dir     string
	prefix  string
	outwait func(step func() error) error // as in a spec.Spec
	staged  []string                      // the paths of those that are whole and synced
}

func (s *staging) hidden(path string) string { return s.prefix + filepath.Base(path) + ".tmp" }

// within runs an operation that cannot leave the directory, not even by a symbolic link.
func (s *staging) within(operation func(*os.Root) error) error {
	root, err := s.access.openDir(s.dir)
	if err == nil {
		defer root.Close()
		err = operation(root)
	}
	return errWrite(s.dir, err)
}

// write puts data at a place in a hidden file, so it can be tried again. Only the first write creates the file, so
// that one which is removed is missed. A failed sync is not tried again: the system may have dropped what it could not write.
func (s *staging) write(path string, data []byte, offset int64, sync bool) error {
	flags, unsynced := os.O_WRONLY, error(nil)
	if offset == 0 {
		flags |= os.O_CREATE
	}
	err := s.patiently(func(root *os.Root) error {
		f, err := root.OpenFile(s.hidden(path), flags, 0o666)
		if err != nil {
			return err
		}
		if _, err = f.WriteAt(data, offset); err == nil && sync {
			unsynced = f.Sync()
		} else if err == nil && len(data) >= writeSize {
			disk.StartWriteback(f.Fd())
		}
		return errors.Join(err, f.Close())
	})
	return cmp.Or(err, errWrite(s.dir, unsynced))
}

// patiently is within, until it succeeds.
func (s *staging) patiently(operation func(*os.Root) error) error {
	if s.outwait == nil {
		return s.within(operation)
	}
	return s.outwait(func() error { return s.within(operation) })
}

// stage adds files that have been synced, and returns the list of all that await a commit.
func (s *staging) stage(paths []string) ([]byte, error) {
	if len(paths) > 0 {
		if err := s.within(func(root *os.Root) error { return syncDir(root.Open(".")) }); err != nil {
			return nil, err
		}
	}
	s.staged = append(s.staged, paths...)
	return json.Marshal(s.staged)
}

// Commit syncs the new names before it returns, as the next checkpoint no longer has the old ones.
func (s *staging) Commit() error {
	if len(s.staged) == 0 {
		return nil
	}
	return s.within(func(root *os.Root) error {
		changed := map[string]bool{".": true}
		for ; len(s.staged) > 0; s.staged = s.staged[1:] {
			path := s.staged[0]
			if err := root.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return err
			}
			if err := root.Rename(s.hidden(path), path); err != nil {
				return err
			}
			for dir := filepath.Dir(path); !changed[dir]; dir = filepath.Dir(dir) {
				changed[dir] = true
			}
		}
		syncs := newSyncs()
		for dir := range changed {
			syncs.Go(func() error { return syncDir(root.Open(dir)) })
		}
		return syncs.Wait()
	})
}

// Recover takes a listed file that is no longer hidden to have been committed, even if its reader has since moved it.
func (s *staging) Recover(list []byte) error {
	var listed []string
	if list != nil {
		if err := json.Unmarshal(list, &listed); err != nil {
			return err
		}
	}
	paths := make(map[string]string)
	for _, path := range listed {
		paths[s.hidden(path)] = path
	}
	_, names, err := s.access.inspect(s.dir)
	if err != nil && !isAbsent(err) {
		return errWrite(s.dir, err)
	}
	s.staged = nil
	for _, name := range names {
		if path, ok := paths[name]; ok {
			s.staged = append(s.staged, path)
		} else if strings.HasPrefix(name, s.prefix) {
			if err := s.within(func(root *os.Root) error { return root.Remove(name) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// newSyncs returns a group for syncs, which a file system serves together if they wait together.
func newSyncs() *errgroup.Group {
	const atOnce = 16
	syncs := new(errgroup.Group)
	syncs.SetLimit(atOnce)
	return syncs
}

func syncDir(dir *os.File, err error) error {
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
