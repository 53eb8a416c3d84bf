package lexer

import "strings"

// skipBlanks passes white space and whole comments.
func skipBlanks(text string, i int) int {
	for {
		i = skipSpaceAndLineComments(text, i)
		if !strings.HasPrefix(text[i:], "/*") {
			return i
		}
		end, closed := blockCommentEnd(text, i)
		if !closed {
			return i
		}
		i = end
	}
}

func skipSpaceAndLineComments(text string, i int) int {
	for {
		i = skip(text, i, space)
		if !strings.HasPrefix(text[i:], "--") {
			return i
		}
		length := strings.IndexAny(text[i:], "\n\r")
		if length < 0 {
			return len(text)
		}
		i += length
	}
}

func blockCommentEnd(text string, i int) (end int, closed bool) {
	for depth := 0; i+1 < len(text); {
		switch text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+2
		case "*/":
			depth, i = depth-1, i+2
		default:
			i++
		}
		if depth == 0 {
			return i, true
		}
	}
	return 0, false
}

// scanString measures a string whose contents begin at i.
// The prefixes U&, B, X and N do not change where a string ends, so they are left as tokens of their own.
func scanString(text string, i int, backslashes bool) (Kind, int) {
	kind := String
	if backslashes {
		kind = Other
	}
	for {
		end, closed := quoteEnd(text, i, '\'', backslashes)
		if !closed {
			return Other, len(text)
		}
		// A string goes on if another starts on a later line.
		next := skipSpaceAndLineComments(text, end)
		if byteAt(text, next) != '\'' || !strings.ContainsAny(text[end:next], "\n\r") {
			return kind, end
		}
		kind, i = Other, next+1
	}
}

func scanQuotedName(text string) (Kind, int) {
	end, closed := quoteEnd(text, 1, '"', false)
	switch {
	case !closed:
		return Other, len(text)
	case end == len(`""`):
		return Other, end
	}
	return QuotedName, end
}

// quoteEnd returns the offset after the first quote from i on that is neither doubled nor escaped.
func quoteEnd(text string, i int, quote byte, backslashes bool) (end int, closed bool) {
	for ; i < len(text); i++ {
		switch c := text[i]; {
		case c == quote && byteAt(text, i+1) != quote:
			return i + 1, true
		case c == quote, c == '\\' && backslashes:
			i++
		}
	}
	return 0, false
}

// scanDollar measures $1 or $tag$text$tag$.
func scanDollar(text string) (Kind, int) {
	if is(byteAt(text, 1), digit) {
		return withSuffix(Param, text, skip(text, 1, digit))
	}
	tagEnd := skip(text, 1, letter|digit)
	if byteAt(text, tagEnd) != '$' {
		return Other, 1
	}
	tag := text[:tagEnd+1]
	length := strings.Index(text[len(tag):], tag)
	if length < 0 {
		return Other, len(text)
	}
	return Other, length + 2*len(tag)
}
