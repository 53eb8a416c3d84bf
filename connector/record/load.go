// Package record is what the text formats share: loading a chunk of whole records, and parsing the
// fields that a format has cut from it, a column at a time.
package record

import (
	"errors"
	"io"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// MaxSize bounds the memory that a record with no end can take.
const MaxSize = 64 << 20

// FirstSlack is how far past its limit Load reads at first, to find the end of the last record.
const FirstSlack = 1 << 10

// ByteOrderMark is what Windows programs put at the start of UTF-8.
const ByteOrderMark = "\xef\xbb\xbf"

// ErrTooLong refuses a record of over MaxSize.
var ErrTooLong = sqlerr.New(pgerrcode.ProgramLimitExceeded, "record is longer than the limit of %d MB", MaxSize>>20).
	WithHint("Look for a quote that is never closed, or for missing line ends.")

// ErrCutShort is for a file whose format says that more must follow.
var ErrCutShort = Malformed("the file ends too soon").WithHint("It may be cut short, or still being written.")

// A Framing says where records end.
type Framing interface {
	// RecordEnd returns the offset after the record that holds data[at], or len(data) if that has no end.
	// data starts at a record.
	RecordEnd(data []byte, at int) int
}

// Load reads on from r into buf, which starts at a record, until data[:end] is the records that start before
// limit. data goes on past end unless the input ends there. With ErrTooLong, end is where that record starts.
func Load(framing Framing, buf []byte, r io.Reader, limit int) (data []byte, end int, err error) {
	for slack := FirstSlack; ; slack = min(4*slack, MaxSize+1) {
		ended := false
		if missing := limit + slack - len(buf); missing > 0 {
			buf = slices.Grow(buf, missing)
			n, err := readFull(r, buf[len(buf):len(buf)+missing])
			if err != nil {
				return buf, 0, err
			}
			buf, ended = buf[:len(buf)+n], n < missing
		}
		if end := framing.RecordEnd(buf, limit-1); end < len(buf) || ended {
			return buf, end, nil
		}
		if slack > MaxSize {
			return buf, lastStart(framing, buf), ErrTooLong
		}
	}
}

// readFull differs from io.ReadFull in that a broken connection's ErrUnexpectedEOF is not taken for the end.
func readFull(r io.Reader, buf []byte) (filled int, err error) {
	for filled < len(buf) && err == nil {
		var n int
		n, err = r.Read(buf[filled:])
		filled += n
	}
	if errors.Is(err, io.EOF) {
		return filled, nil
	}
	return filled, err
}

func lastStart(framing Framing, data []byte) (start int) {
	for {
		next := start + framing.RecordEnd(data[start:], 0)
		if next == len(data) {
			return start
		}
		start = next
	}
}
