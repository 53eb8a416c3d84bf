package file

import (
	"bufio"
	"bytes"
	"io"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/streamsql/streamsql/connector/record"
)

const (
	// mostOpenLines is how many lines of a followed file a quote may hold back.
	mostOpenLines = 1000
	// strayPatience lets a long field be finished, and the records before it be read.
	strayPatience = time.Second
)

// A stray is a record of a followed file whose quote seems never to be closed.
type stray struct {
	offset int64
	since  time.Time
}

// checkStray looks at what follows the last whole record of CSV. A suspect quote that lasts is an error.
func (f *follower) checkStray(h *handle, end int64) (suspect bool, err error) {
	inode := inodeOf(h.info)
	if !holdsBack(h.from(end)) {
		delete(f.strays, inode)
		return false, nil
	}
	if known, found := f.strays[inode]; !found || known.offset != end {
		f.strays[inode] = stray{end, time.Now()}
	}
	if time.Since(f.strays[inode].since) < strayPatience {
		return true, nil
	}
	return true, record.Malformed("a quote that is not closed holds back the rest of the file").
		WithHint(`Put the whole field in quotes, and double each quote inside: "5"" disk".`).
		WithWhere(`file "%s", line %d`, h.path, new(lineCounter).before(h, end)+1)
}

// holdsBack reports whether an unfinished record has too many lines, or opens a quote inside a word on its first.
func holdsBack(unfinished io.Reader) bool {
	in := bufio.NewReader(unfinished)
	first, err := in.ReadBytes('\n')
	if err != nil {
		return false
	}
	before, _ := utf8.DecodeLastRune(first[:max(bytes.LastIndexByte(first, '"'), 0)])
	if unicode.IsLetter(before) || unicode.IsDigit(before) {
		return true
	}
	var later newlines
	_, _ = in.WriteTo(&later) // these bytes have been read before
	return later >= mostOpenLines
}
