package file

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
)

// Access says which files SQL may reach: those under Dir, or any if Any, and none if both are zero.
// Relative paths start at Dir.
type Access struct {
	Dir string
	Any bool
}

// resolve returns the name to give the system, or with no Any, to give Dir's os.Root.
func (a Access) resolve(path string) (string, error) {
	switch {
	case a.Any && filepath.IsAbs(path):
		return path, nil
	case a.Any:
		return filepath.Join(a.Dir, path), nil
	case a.Dir == "":
		return "", sqlerr.New(pgerrcode.InsufficientPrivilege, "this server may not read files").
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

// open does not block, as it otherwise would on a named pipe. Its errors are for errIO.
func (a Access) open(path string) (*os.File, fs.FileInfo, error) {
	name, err := a.resolve(path)
	if err != nil {
		return nil, nil, err
	}
	openFile := os.OpenFile
	if !a.Any {
		root, err := os.OpenRoot(a.Dir)
		if err != nil {
			return nil, nil, err
		}
		defer root.Close()
		openFile = root.OpenFile
	}
	f, err := openFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		if _, fromSystem := errors.AsType[syscall.Errno](err); !fromSystem {
			return nil, nil, errOutside(path) // os.Root does not export its error for a link that escapes
		}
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

// expand returns the paths that may match a pattern. Unlike filepath.Glob, it does not hide a directory
// that cannot be read, and it takes a name that exists as it stands, even with brackets in it.
func (a Access) expand(pattern string) ([]string, error) {
	if !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}, nil
	}
	if _, _, err := a.inspect(pattern); err == nil {
		return []string{pattern}, nil
	}
	dirs, err := a.expand(filepath.Dir(pattern))
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, dir := range dirs {
		_, entries, err := a.inspect(dir)
		if err != nil && !isAbsent(err) {
			return nil, errIO(dir, err)
		}
		paths = append(paths, matching(dir, entries, filepath.Base(pattern))...)
	}
	return paths, nil
}

// matching leaves out hidden files, as a shell does.
func matching(dir string, entries []string, pattern string) (paths []string) {
	for _, entry := range entries {
		matched, _ := filepath.Match(pattern, entry) // a malformed pattern can still be a name
		if entry == pattern || matched && (entry[0] != '.' || pattern[0] == '.') {
			paths = append(paths, filepath.Join(dir, entry))
		}
	}
	return paths
}

// list returns the files that match a pattern or are in a directory that does, sorted by path.
func (a Access) list(pattern string) ([]exec.Partition, error) {
	paths, err := a.expand(filepath.Clean(pattern))
	if err != nil {
		return nil, err
	}
	files, err := a.appendFiles(nil, paths, true)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, a.errNoMatch(pattern)
	}
	slices.SortFunc(files, func(x, y exec.Partition) int { return strings.Compare(x.Name, y.Name) })
	return files, nil
}

func (a Access) appendFiles(files []exec.Partition, paths []string, enterDirs bool) ([]exec.Partition, error) {
	for _, path := range paths {
		info, entries, err := a.inspect(path)
		switch {
		case isAbsent(err):
		case err != nil:
			return nil, errIO(path, err)
		case info.Mode().IsRegular():
			files = append(files, exec.Partition{Name: path, End: info.Size()})
		case !info.IsDir():
			return nil, sqlerr.New(pgerrcode.WrongObjectType, `"%s" is not a regular file`, path)
		case enterDirs:
			if files, err = a.appendFiles(files, matching(path, entries, "*"), false); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (a Access) errNoMatch(pattern string) error {
	err := sqlerr.New(pgerrcode.UndefinedFile, `no file matches "%s"`, pattern)
	if dir, absErr := filepath.Abs(a.Dir); absErr == nil && !filepath.IsAbs(pattern) {
		return err.WithDetail(`Relative paths start at "%s".`, dir)
	}
	return err
}

func errOutside(path string) error {
	return sqlerr.New(pgerrcode.InsufficientPrivilege, `path "%s" is outside the directory given to --files`, path)
}

// errIO gives an error of the system its SQLSTATE.
func errIO(path string, err error) error {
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
	}
	return sqlerr.New(code, `could not read "%s": %v`, path, cause)
}
