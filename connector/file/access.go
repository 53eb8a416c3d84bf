package file

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// Access says which files SQL may reach: those under Dir, or any if Any, and none if both are zero.
// Relative paths start at Dir.
type Access struct {
	Dir string
	Any bool
	// Stdin is what the path "-" reads, and Meter is told how far the reading of files has come. Both may be nil.
	Stdin *Input
	Meter *Meter
}

// resolve returns the name to give the system, or with no Any, to give Dir's os.Root.
func (a Access) resolve(path string) (string, error) {
	switch {
	case a.Any && filepath.IsAbs(path):
		return path, nil
	case a.Any:
		return filepath.Join(a.Dir, path), nil
	case a.Dir == "":
		return "", sqlerr.New(pgerrcode.InsufficientPrivilege, "this server may not read or write files").
			WithHint("Start it with --files DIR to let SQL reach the files under DIR, or send the rows with \\copy.")
	}
	name := filepath.Clean(path)
	if filepath.IsAbs(name) {
		dir, err := filepath.Abs(a.Dir)
		if err != nil {
			return "", err
		}
		if name, err = filepath.Rel(dir, name); err != nil {
			return "", errOutside(path)
		}
	}
	if !filepath.IsLocal(name) {
		return "", errOutside(path)
	}
	return name, nil
}

// check refuses a path that is plainly out of reach.
func (a Access) check(path string) *sqlerr.Error {
	if scheme, _, isURL := strings.Cut(path, "://"); isURL && !strings.Contains(scheme, "/") {
		return sqlerr.Unsupported("a URL as a path").WithHint("Files are local. Write a plain path, with no %s://.", scheme)
	}
	if _, err := a.resolve(path); err != nil && path != "" {
		return sqlerr.From(err)
	}
	return nil
}

// A fileSystem is an os.Root, or everywhere.
type fileSystem interface {
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	OpenRoot(name string) (*os.Root, error)
	Mkdir(name string, perm fs.FileMode) error
}

type everywhere struct{}

func (everywhere) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, perm)
}
func (everywhere) OpenRoot(name string) (*os.Root, error)    { return os.OpenRoot(name) }
func (everywhere) Mkdir(name string, perm fs.FileMode) error { return os.Mkdir(name, perm) }

// reach runs an operation on a path, where it is allowed to. Its errors are for errRead or errWrite.
func (a Access) reach(path string, operation func(files fileSystem, name string) error) error {
	name, err := a.resolve(path)
	if err != nil {
		return err
	}
	if a.Any {
		return operation(everywhere{}, name)
	}
	root, err := os.OpenRoot(a.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	err = operation(root, name)
	if _, fromSystem := errors.AsType[syscall.Errno](err); err != nil && !fromSystem {
		return errOutside(path) // os.Root does not export its error for a link that escapes
	}
	return err
}

func (a Access) openDir(path string) (dir *os.Root, err error) {
	err = a.reach(path, func(files fileSystem, name string) (err error) {
		dir, err = files.OpenRoot(name + "/.") // for a file, this gives ENOTDIR
		return err
	})
	return dir, err
}

// makeDir durably makes a directory and those above it, if they are missing.
func (a Access) makeDir(path string) error { return a.reach(path, makeDir) }

// Place makes the directories above a path, and returns the name that the system knows it by.
func (a Access) Place(path string) (string, error) {
	name, err := a.resolve(path)
	if err != nil {
		return "", err
	}
	parent := filepath.Dir(filepath.Clean(path))
	if err = a.makeDir(parent); err == nil {
		_, _, err = a.inspect(parent) // which refuses a link that leads outside
	}
	if err != nil {
		return "", errWrite(path, err)
	}
	if !a.Any {
		name = filepath.Join(a.Dir, name)
	}
	return filepath.Clean(name), nil
}

func makeDir(files fileSystem, name string) error {
	parent := filepath.Dir(filepath.Clean(name))
	err := files.Mkdir(name, 0o777)
	if errors.Is(err, fs.ErrNotExist) && parent != name {
		if err = makeDir(files, parent); err == nil {
			err = files.Mkdir(name, 0o777)
		}
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil
	case err != nil:
		return err
	}
	return syncDir(files.OpenFile(parent, os.O_RDONLY, 0))
}

// open does not block, as it otherwise would on a named pipe.
func (a Access) open(path string) (*os.File, fs.FileInfo, error) {
	var f *os.File
	err := a.reach(path, func(files fileSystem, name string) (err error) {
		f, err = files.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return f, info, nil
}

// inspect describes a file, and lists it if it is a directory.
func (a Access) inspect(path string) (info fs.FileInfo, entries []string, err error) {
	f, info, err := a.open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	if info.IsDir() {
		entries, err = f.Readdirnames(0)
	}
	return info, entries, err
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func errOutside(path string) error {
	return sqlerr.New(pgerrcode.InsufficientPrivilege, `path "%s" is outside the directory given to --files`, path)
}

func errRead(path string, err error) error { return errIO("read", path, err) }

func errWrite(path string, err error) error { return errIO("write to", path, err) }

// errIO gives an error of the system its SQLSTATE.
func errIO(verb, path string, err error) error {
	cause, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return err
	}
	code := pgerrcode.IOError
	switch {
	case isAbsent(err):
		code = pgerrcode.UndefinedFile
	case errors.Is(err, fs.ErrPermission):
		code = pgerrcode.InsufficientPrivilege
	case cause == syscall.ENOSPC:
		code = pgerrcode.DiskFull
	}
	return sqlerr.New(code, `could not %s "%s": %v`, verb, path, cause)
}
