package wal

import (
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// CopyTo makes a log in another directory, of the records so far. Append may run meanwhile, but not Truncate.
func (l *Log) CopyTo(dir string) error {
	l.mu.Lock()
	firsts, last, growing, end := slices.Clone(l.firsts), l.last, l.file != nil, l.end
	l.mu.Unlock()
	copied, err := Open(l.files, dir)
	for i := 0; err == nil && i < len(firsts) && firsts[i] <= last; i++ {
		if growing && i == len(firsts)-1 {
			err = vfs.LimitedCopy(l.files, l.path(firsts[i]), copied.path(firsts[i]), end)
		} else {
			err = vfs.Copy(l.files, l.path(firsts[i]), copied.path(firsts[i]))
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(copied.markEnd(last), copied.Close())
}
