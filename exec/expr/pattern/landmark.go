package pattern

import (
	"bytes"
	"regexp/syntax"
	"unicode/utf8"
)

// A landmark is text that every match contains. Finding it is far quicker than trying the expression at each byte.
type landmark struct {
	text []byte
	// lead is the most bytes of a match that come before it, or unbounded.
	lead int
}

const unbounded = 1 << 30

// findLandmark returns the first text of a few bytes that the expression needs. It may have none.
func findLandmark(tree *syntax.Regexp) (l landmark) {
	const worthwhile = 2
	for _, part := range sequence(tree) {
		if text := []byte(string(part.Rune)); part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 && len(text) >= worthwhile {
			l.text = text
			break
		}
		l.lead = min(l.lead+widest(part), unbounded)
	}
	return l
}

// sequence returns the parts that a match has one after another.
func sequence(re *syntax.Regexp) (parts []*syntax.Regexp) {
	if re.Op != syntax.OpConcat && re.Op != syntax.OpCapture {
		return []*syntax.Regexp{re}
	}
	for _, sub := range re.Sub {
		parts = append(parts, sequence(sub)...)
	}
	return parts
}

// widest returns no fewer bytes than re can match.
func widest(re *syntax.Regexp) (width int) {
	switch re.Op {
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		return unbounded
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return utf8.UTFMax
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 {
			return utf8.UTFMax * len(re.Rune)
		}
		return len(string(re.Rune))
	}
	for _, sub := range re.Sub {
		width = min(width+widest(sub), unbounded)
	}
	return width
}

// skip returns an offset, from the given one on, before which no match starts. ok is false if there is no match.
func (l landmark) skip(s []byte, from int) (start int, ok bool) {
	if len(l.text) == 0 {
		return from, true
	}
	at := bytes.Index(s[from:], l.text)
	if at < 0 {
		return 0, false
	}
	start = from + max(at-l.lead, 0)
	for start > from && !utf8.RuneStart(s[start]) {
		start--
	}
	return start, true
}
