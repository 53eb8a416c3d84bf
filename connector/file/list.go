package file

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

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
			return nil, errRead(dir, err)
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

// A match is a file that a pattern names.
type match struct {
	path string
	fs.FileInfo
}

// list returns the files that match a pattern or are in a directory that does, sorted by path.
func (a Access) list(pattern string) ([]match, error) {
	paths, err := a.expand(filepath.Clean(pattern))
	if err != nil {
		return nil, err
	}
	files, err := a.appendFiles(nil, paths, true)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(files, func(x, y match) int { return strings.Compare(x.path, y.path) })
	return files, nil
}

func (a Access) appendFiles(files []match, paths []string, enterDirs bool) ([]match, error) {
	for _, path := range paths {
		info, entries, err := a.inspect(path)
		switch {
		case isAbsent(err):
		case err != nil:
			return nil, errRead(path, err)
		case info.Mode().IsRegular():
			files = append(files, match{path, info})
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

func (a Access) errNoMatch(pattern string) *sqlerr.Error {
	err := sqlerr.New(pgerrcode.UndefinedFile, `no file matches "%s"`, pattern)
	if dir, absErr := filepath.Abs(a.Dir); absErr == nil && !filepath.IsAbs(pattern) {
		return err.WithDetail(`Relative paths start at "%s".`, dir)
	}
	return err
}
