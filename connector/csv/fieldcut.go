package csv

import (
	"encoding/binary"

	"github.com/streamsql/streamsql/vector"
)

// A fieldCut takes one field off the front of each line of a run. Its methods report false if a line has too few.
type fieldCut struct {
	spans [runLines]int64

	// The lengths met so far. They only move apart, so a wrong guess is not made twice.
	measured          bool
	shortest, longest int
}

func (c *fieldCut) cutMeasuring(data []byte, lines []line, delimiter byte) bool {
	if !c.search(data, lines, delimiter, 0) {
		return false
	}
	for _, span := range c.spans[:len(lines)] {
		_, length := vector.SpanOf(span)
		if !c.measured {
			c.measured, c.shortest = true, length
		}
		c.shortest, c.longest = min(c.shortest, length), max(c.longest, length)
	}
	return true
}

func (c *fieldCut) cutGuessing(data []byte, lines []line, delimiter byte) bool {
	switch spread := c.longest - c.shortest; {
	case !c.measured:
		return false
	case spread >= 8 || lines[len(lines)-1].end+c.shortest+8 > len(data):
		return c.search(data, lines, delimiter, c.shortest)
	case spread > 0:
		return c.probe(data, lines, repeated(delimiter))
	}
	return c.confirm(data, lines, delimiter)
}

// confirm looks at one byte of each line.
func (c *fieldCut) confirm(data []byte, lines []line, delimiter byte) bool {
	length, spans := c.shortest, c.spans[:len(lines)]
	for i := range lines {
		l := &lines[i]
		if at := l.start + length; data[at] != delimiter || !l.cut(at, &spans[i]) {
			return false
		}
	}
	return true
}

// probe looks at one word of each line, which takes a third of the time of a call of IndexByte.
func (c *fieldCut) probe(data []byte, lines []line, delimiters uint64) bool {
	skip, spans := c.shortest, c.spans[:len(lines)]
	for i := range lines {
		l := &lines[i]
		from := l.start + skip
		marks := zeroBytes(binary.LittleEndian.Uint64(data[from:from+8]) ^ delimiters)
		if marks == 0 || !l.cut(from+firstByte(marks), &spans[i]) {
			return false
		}
	}
	return true
}

func (c *fieldCut) search(data []byte, lines []line, delimiter byte, skip int) bool {
	spans := c.spans[:len(lines)]
	for i := range lines {
		l := &lines[i]
		if !l.cut(find(data, min(l.start+skip, l.end), delimiter), &spans[i]) {
			return false
		}
	}
	return true
}

// cut takes off the field that ends at the given delimiter, if that is in the line.
func (l *line) cut(delimiterAt int, span *int64) bool {
	*span, l.start = vector.Span(l.start, delimiterAt-l.start), delimiterAt+1
	return delimiterAt < l.end
}
