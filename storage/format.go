package storage

import (
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage/disk"
)

// The format version has a file of its own, so that it can be read without opening, and so changing, anything else.
const (
	formatVersion = 1
	formatFile    = "FORMAT"
)

// checkFormat reports whether a directory has a version, and fails if that is not this release's.
func checkFormat(files vfs.FS, dir string) (marked bool, err error) {
	file, err := files.Open(files.PathJoin(dir, formatFile))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	text, err := io.ReadAll(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return false, err
	}
	version, err := strconv.Atoi(strings.TrimSpace(string(text)))
	switch {
	case err != nil || version < 1:
		return false, sqlerr.New(pgerrcode.DataCorrupted, "its %s file is damaged", formatFile)
	case version > formatVersion:
		return false, sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState,
			"it has format version %d, from a newer release; this one reads up to version %d", version, formatVersion)
	}
	return true, nil
}

func markFormat(files vfs.FS, dir string) error {
	path := files.PathJoin(dir, formatFile)
	file, err := files.Create(path+".new", vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, strconv.Itoa(formatVersion)+"\n")
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return renameDurably(files, path+".new", path)
}

func renameDurably(files vfs.FS, old, path string) error {
	if err := files.Rename(old, path); err != nil {
		return err
	}
	return disk.SyncDir(files, files.PathDir(path))
}

// errOpen explains why Pebble could not open its files. If the system gave no error, it is what they hold.
func errOpen(err error) error {
	switch cause, fromSystem := errors.AsType[syscall.Errno](err); {
	case cause == syscall.EAGAIN:
		return errors.New("another process is using it")
	case fromSystem:
		return err
	}
	return sqlerr.New(pgerrcode.DataCorrupted, "its files are damaged: %v", err)
}
