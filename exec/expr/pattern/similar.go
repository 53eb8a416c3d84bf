package pattern

import (
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// similarSyntax is what SIMILAR TO spells differently from a regular expression, outside brackets.
var similarSyntax = map[rune]string{'%': ".*", '_': ".", '(': "(?:", '\\': `\\`, '.': `\.`, '^': `\^`, '$': `\$`}

// AppendSimilar appends the regular expression for a SIMILAR TO pattern. The part between two
// escaped double quotes becomes its only group.
func AppendSimilar(dst, pattern, escape []byte) ([]byte, error) {
	e, err := escapeCharacter(escape)
	if err != nil {
		return nil, err
	}
	dst = append(dst, "^(?:"...)
	separators := []string{"){1,1}?(", "){1,1}(?:"}
	var brackets bracketTracker
	escaped := false
	for _, r := range string(pattern) {
		switch {
		case escaped && r == '"' && brackets.depth == 0:
			if len(separators) == 0 {
				return nil, sqlerr.New(pgerrcode.InvalidUseOfEscapeCharacter,
					"SQL regular expression may not contain more than two escape-double-quote separators")
			}
			dst, separators = append(dst, separators[0]...), separators[1:]
		case escaped || r == '\\' && r != e:
			dst = utf8.AppendRune(append(dst, '\\'), r)
			brackets.read('\\')
		case r == e:
		case brackets.read(r) || similarSyntax[r] == "":
			dst = utf8.AppendRune(dst, r)
		default:
			dst = append(dst, similarSyntax[r]...)
		}
		escaped = r == e && !escaped
	}
	return append(dst, ")$"...), nil
}

// A bracketTracker follows a bracket expression, in which a ] that comes first, or after ^, closes nothing.
type bracketTracker struct {
	depth            int
	negated, started bool
}

// read reports whether r is part of a bracket expression.
func (b *bracketTracker) read(r rune) bool {
	switch {
	case b.depth == 0 && r != '[':
		return false
	case b.depth == 0:
		*b = bracketTracker{depth: 1}
	case r == '^' && !b.started && !b.negated:
		b.negated = true
	case r == ']' && b.started:
		b.depth--
	case r == '[':
		b.depth++
		fallthrough
	default:
		b.started = true
	}
	return true
}
