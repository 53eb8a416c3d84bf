package pattern

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/streamsql/streamsql/sqlerr"
)

var (
	classNames   = strings.Fields("alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit")
	classEscapes = map[rune]string{
		'd': "[:digit:]", 's': "[:space:]", 'w': "[:word:]", 'D': "[:^digit:]", 'S': "[:^space:]", 'W': "[:^word:]",
	}
	characterEscapes  = map[rune]rune{'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}
	constraintEscapes = map[string]string{"A": `\A`, "Z": `\z`, "y": `\b`, "Y": `\B`}

	errEscape   = errInvalid(`invalid escape \ sequence`)
	errBrackets = errInvalid("brackets [] not balanced")
	errRange    = errInvalid("invalid character range")
)

// A member is one character or one class of a bracket expression.
type member struct {
	character rune
	class     string
}

// span gives a range of characters for use in brackets. It folds ASCII letters itself, since (?i) would fold all.
func (t *translator) span(first, last rune) string {
	source := fmt.Sprintf(`\x{%x}-\x{%x}`, first, last)
	for _, a := range []rune{'a', 'A'} {
		if from, to := max(first, a), min(last, a+25); t.ignoreCase && from <= to {
			source += fmt.Sprintf("%c-%c", from^0x20, to^0x20)
		}
	}
	return source
}

func (t *translator) readEscape() error {
	if source, ok := constraintEscapes[t.rest[:min(1, len(t.rest))]]; ok {
		t.next()
		t.addConstraint(source)
		return nil
	}
	if start := t.skip("m"); start || t.skip("M") {
		return t.addWordEdge(start)
	}
	m, err := t.readEscapedMember()
	if m.class == "" {
		t.addCharacter(m.character)
	} else {
		t.addAtom("["+m.class+"]", m.class == classEscapes['w'] || m.class == classEscapes['d'])
	}
	return err
}

// addWordEdge adds the start or end of a word. Package regexp has only \b, for either, so the
// neighbouring atom must settle which it is.
func (t *translator) addWordEdge(start bool) error {
	settled := t.afterWord
	if start {
		ahead := translator{Flags: t.Flags, rest: strings.TrimLeft(t.rest, "(")}
		settled = ahead.rest != "" && !strings.HasPrefix(ahead.rest, `\m`) && ahead.readToken() == nil && ahead.afterWord &&
			!ahead.skip("*") && !ahead.skip("?") && !ahead.skip("{0")
	}
	if !settled {
		return sqlerr.Unsupported(`\m or \M that is not next to a word character`).WithHint(`\y matches at either end of a word.`)
	}
	t.addConstraint(`\b`)
	return nil
}

func (t *translator) readEscapedMember() (member, error) {
	if t.rest == "" {
		return member{}, errEscape
	}
	switch r := t.next(); {
	case classEscapes[r] != "":
		return member{class: classEscapes[r]}, nil
	case characterEscapes[r] != 0:
		return member{character: characterEscapes[r]}, nil
	case r == 'c' && t.rest != "":
		return member{character: t.next() & 0x1f}, nil
	case r == 'u':
		return t.readCode(16, 4, 4)
	case r == 'U':
		return t.readCode(16, 8, 8)
	case r == 'x':
		return t.readCode(16, 1, len(t.rest))
	case r == '0':
		return t.readCode(8, 0, 2)
	case isDigit(r):
		return member{}, sqlerr.Unsupported("a back reference in a regular expression")
	case isLetter(r):
		return member{}, errEscape
	default:
		return member{character: r}, nil
	}
}

func (t *translator) readCode(base, fewest, most int) (member, error) {
	digits := "01234567"
	if base == 16 {
		digits = "0123456789abcdefABCDEF"
	}
	count := min(most, len(t.rest)-len(strings.TrimLeft(t.rest, digits)))
	code, err := strconv.ParseInt("0"+t.rest[:count], base, 32)
	if t.rest = t.rest[count:]; err != nil || count < fewest || code > utf8.MaxRune {
		return member{}, errEscape
	}
	return member{character: rune(code)}, nil
}

func (t *translator) readBracket() error {
	if start := t.skip("[:<:]]"); start || t.skip("[:>:]]") {
		return t.addWordEdge(start)
	}
	source := "["
	if t.skip("^") {
		if source = "[^"; t.stopAtNewline {
			source += `\n`
		}
	}
	for first := true; first || !t.skip("]"); first = false {
		item, err := t.readBracketItem()
		if err != nil {
			return err
		}
		source += item
	}
	t.addAtom(source+"]", false)
	return nil
}

// readBracketItem reads a character, a range or a class.
func (t *translator) readBracketItem() (string, error) {
	first, err := t.readMember()
	last := first
	if err == nil && t.startsRange() {
		t.next()
		last, err = t.readMember()
		if err == nil && (first.class != "" || last.class != "" || first.character > last.character || t.startsRange()) {
			err = errRange
		}
	}
	if first.class != "" {
		return first.class, err
	}
	return t.span(first.character, last.character), err
}

func (t *translator) startsRange() bool {
	return strings.HasPrefix(t.rest, "-") && !strings.HasPrefix(t.rest, "-]")
}

func (t *translator) readMember() (member, error) {
	switch {
	case t.rest == "":
		return member{}, errBrackets
	case t.skip(`\`):
		return t.readEscapedMember()
	case t.skip("[.") || t.skip("[="):
		return member{}, sqlerr.Unsupported("a collating element in a regular expression")
	case !t.skip("[:"):
		return member{character: t.next()}, nil
	}
	name, rest, closed := strings.Cut(t.rest, ":]")
	switch t.rest = rest; {
	case !closed:
		return member{}, errBrackets
	case !slices.Contains(classNames, name):
		return member{}, errInvalid("invalid character class")
	case t.ignoreCase && (name == "lower" || name == "upper"):
		name = "alpha"
	}
	return member{class: "[:" + name + ":]"}, nil
}
