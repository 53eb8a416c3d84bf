package pgcopy

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
)

// A skipping is ON_ERROR ignore: rows with a value that does not fit its column's type are left out.
type skipping struct {
	enabled   bool
	limit     int64 // zero for none
	verbosity string
	skipped   int64
}

// skip drops the first of the records, which has a fault.
func (r *textReader) skip(fault *record.Fault) error {
	s := &r.skipping
	if s.skipped++; s.limit > 0 && s.skipped > s.limit {
		exceeded := *fault
		exceeded.Err = sqlerr.New(pgerrcode.InvalidTextRepresentation, "skipped more than REJECT_LIMIT (%d) rows due to data type incompatibility", s.limit)
		return r.explain(&exceeded)
	}
	r.records = r.record(0)
	if s.verbosity != "verbose" {
		return nil
	}
	return r.notify(sqlerr.Notice(`skipping row due to data type incompatibility at line %d for column %q: "%s"`,
		r.lineOf(0), fault.Column, shorten(fault.Value)))
}

// report tells how many rows were skipped, once.
func (s *skipping) report(notify func(*sqlerr.Error) error) error {
	skipped := s.skipped
	switch s.skipped = 0; {
	case skipped == 0 || s.verbosity == "silent":
		return nil
	case skipped == 1:
		return notify(sqlerr.Notice("1 row was skipped due to data type incompatibility"))
	}
	return notify(sqlerr.Notice("%d rows were skipped due to data type incompatibility", skipped))
}

// firstRecords returns whole records from the start of some, until they fill a size.
func (r *textReader) firstRecords(records []byte, size int) []byte {
	if size >= len(records) {
		return records
	}
	end := 0
	for end < size {
		end += r.dialect.RecordEnd(records[end:], 0)
	}
	return records[:end]
}
