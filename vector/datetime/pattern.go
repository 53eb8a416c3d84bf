package datetime

import "github.com/streamsql/streamsql/sqlerr"

// A Pattern is a compiled template of to_char, to_timestamp and to_date.
type Pattern struct{}

// CompilePattern compiles a template. Any text is one.
func CompilePattern(string) *Pattern { return &Pattern{} }

// Resolution returns the coarsest unit on which the output for a timestamp depends, in microseconds, from
// 1 to MicrosPerDay: two local times (Zone.ToLocal) in one such unit, counted by flooring, give one text.
func (p *Pattern) Resolution() int64 { return 1 }

// AppendTimestamp is to_char of a timestamp. For an infinity or an empty pattern, which give NULL, ok is false.
func (p *Pattern) AppendTimestamp(dst []byte, _ int64, _ *Zone) (text []byte, ok bool) {
	return dst, false
}

// AppendInterval is to_char of an interval, or of a time of day cast to one. For NULL, ok is false.
func (p *Pattern) AppendInterval(dst []byte, _ Interval) (text []byte, ok bool, err error) {
	return dst, false, sqlerr.Unsupported("to_char")
}

// ParseTimestamp is to_timestamp(text, pattern), which returns an instant.
func (p *Pattern) ParseTimestamp([]byte, *Zone) (int64, error) {
	return 0, sqlerr.Unsupported("to_timestamp")
}

// ParseDate is to_date.
func (p *Pattern) ParseDate([]byte) (int64, error) { return 0, sqlerr.Unsupported("to_date") }
