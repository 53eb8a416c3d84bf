package datetime

import "bytes"

// scanTimestamp returns the local time, and the offset that follows it or noOffset. It declines rare forms.
func scanTimestamp(text []byte) (local, offset int64, ok bool) {
	if local, offset, ok = scanISOTimestamp(text); ok {
		return local, offset, true
	}
	s := commonScanner{rest: text, ok: true}
	local, offset = s.date()*MicrosPerDay, noOffset
	if s.skip(' ') {
		local += s.clock(text)
		offset = s.offset()
	}
	return local, offset, s.ok && len(s.rest) == 0
}

// A commonScanner reads what spreadsheets and logs write: 2024/3/1 10:11 +0100, or 3/1/2024 1:11:12 PM.
type commonScanner struct {
	rest []byte
	ok   bool
}

func (s *commonScanner) skip(c byte) bool {
	found := len(s.rest) > 0 && s.rest[0] == c
	if found {
		s.rest = s.rest[1:]
	}
	return found
}

func (s *commonScanner) expect(c byte) { s.ok = s.skip(c) && s.ok }

func (s *commonScanner) number(least, most int) (n int64) {
	digits := 0
	for ; digits < min(most, len(s.rest)) && isDigit(s.rest[digits]); digits++ {
		n = 10*n + int64(s.rest[digits]-'0')
	}
	s.rest, s.ok = s.rest[digits:], s.ok && digits >= least
	return n
}

func (s *commonScanner) date() int64 {
	var year, month, day int64
	if len(s.rest) > 4 && isDigit(s.rest[1]) && isDigit(s.rest[2]) {
		separator := s.rest[4]
		year, s.ok = s.number(4, 4), separator == '-' || separator == '/'
		s.expect(separator)
		month = s.number(1, 2)
		s.expect(separator)
		day = s.number(1, 2)
	} else {
		month = s.number(1, 2)
		s.expect('/')
		day = s.number(1, 2)
		s.expect('/')
		year = s.number(4, 4)
	}
	s.ok = s.ok && year > 0 && isCalendarDay(year, month, day)
	return dateOf(year, month, day)
}

func (s *commonScanner) clock(text []byte) int64 {
	var second, micros int64
	hour := s.number(1, 2)
	s.expect(':')
	minute := s.number(2, 2)
	if s.skip(':') {
		if second = s.number(2, 2); s.ok {
			var end int
			micros, end = scanISOFraction(text, len(text)-len(s.rest))
			s.rest = text[end:]
		}
	}
	if afternoon := string(s.rest) == " PM"; afternoon || string(s.rest) == " AM" {
		s.rest, s.ok = nil, s.ok && hour >= 1 && hour <= 12
		if hour %= 12; afternoon {
			hour += 12
		}
	}
	s.ok = s.ok && hour < 24 && minute < 60 && second < 60
	return clockOf(hour, minute, second, micros)
}

func (s *commonScanner) offset() int64 {
	if len(s.rest) == 0 {
		return noOffset
	}
	offset, ok := scanISOOffset(bytes.TrimPrefix(s.rest, []byte(" ")))
	s.rest, s.ok = nil, s.ok && ok
	return offset
}
