package file

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/streamsql/streamsql/connector/parquet"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
)

// A handle is an open file, as far as it went when it was opened.
type handle struct {
	file *os.File
	path string
	size int64
	// info is nil for the copy of standard input, which stays open.
	info fs.FileInfo
	// format is set if the file's name and first bytes have already been looked at.
	format format
	// verify, if it is set, says after a read whether the file is still the one that was opened.
	verify func() bool
}

func (a Access) openHandle(path string) (*handle, error) {
	f, info, err := a.open(path)
	if err != nil {
		return nil, errRead(path, err)
	}
	return &handle{file: f, path: path, size: info.Size(), info: info}, nil
}

func (h *handle) close() {
	if h != nil && h.info != nil {
		_ = h.file.Close() // nothing was written
	}
}

func (h *handle) from(offset int64) *io.SectionReader {
	return io.NewSectionReader(h.file, offset, max(h.size-offset, 0))
}

// explain gives an error that came of reading the file a SQLSTATE and a place.
func (h *handle) explain(err error) error {
	if err == nil {
		return nil
	}
	known, ok := errors.AsType[*sqlerr.Error](errRead(h.path, err))
	switch {
	case ok && known.Where != "":
		return known
	case !ok && errors.Is(err, io.ErrUnexpectedEOF):
		known = record.ErrCutShort
	case !ok:
		known = record.Malformed("the file is damaged: %v", err)
	}
	return known.WithWhere(`file "%s"`, h.path)
}

func (h *handle) countRows() (int64, error) {
	table, err := parquet.Open(h.file, h.size)
	if err != nil {
		return 0, h.explain(err)
	}
	return table.Rows, nil
}

// wholeEnd returns where the last whole record of a growing file ends, given that one ends at from.
func (h *handle) wholeEnd(from int64, f format) (end int64, err error) {
	if end = from; !f.isDelimited() {
		from = max(from, h.size-record.MaxSize)
	}
	buf, quotes := make([]byte, min(max(h.size-from, 0), stride)), 0
	countQuotes := func(text []byte) int {
		if f.isDelimited() {
			return bytes.Count(text, []byte{'"'})
		}
		return 0
	}
	for ; from < h.size; from += stride {
		chunk := buf[:min(h.size-from, stride)]
		if _, err := h.file.ReadAt(chunk, from); errors.Is(err, io.EOF) {
			return end, nil // it has just been truncated
		} else if err != nil {
			return 0, h.explain(err)
		}
		quotes += countQuotes(chunk)
		for before := quotes; len(chunk) > 0; {
			newline := bytes.LastIndexByte(chunk, '\n')
			if before -= countQuotes(chunk[newline+1:]); newline >= 0 && before%2 == 0 {
				end = from + int64(newline) + 1
				break
			}
			chunk = chunk[:max(newline, 0)]
		}
	}
	if h.size-end > record.MaxSize {
		return 0, h.explain(record.ErrTooLong)
	}
	return end, nil
}
