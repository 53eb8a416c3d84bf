package lexer

import "strings"

// BlankComments returns text with white space of the same length in place of its comments.
func BlankComments(text string) string {
	if !strings.Contains(text, "--") && !strings.Contains(text, "/*") {
		return text
	}
	blanked := []byte(strings.Repeat(" ", len(text)))
	scanner := NewScanner(text, 0)
	for t := scanner.Next(); t.Kind != EOF; t = scanner.Next() {
		copy(blanked[t.Pos:], t.Text)
		if open := strings.IndexByte(t.Text, '\''); t.Kind == Other && (open == 0 || open == 1 && lower(t.Text[0]) == 'e') {
			blankBetweenPieces(blanked[t.Pos:t.End()], t.Text, open)
		}
	}
	return string(blanked)
}

// blankBetweenPieces leaves only line breaks between the pieces of a continued string.
func blankBetweenPieces(dst []byte, text string, open int) {
	for backslashes := open > 0; open < len(text); {
		end, closed := quoteEnd(text, open+1, '\'', backslashes)
		if !closed {
			return
		}
		for open = skipSpaceAndLineComments(text, end); end < open; end++ {
			dst[end] = '\n'
		}
	}
}
