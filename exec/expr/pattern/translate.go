package pattern

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// A translation is a regular expression in the syntax of package regexp, and what that does not say.
type translation struct {
	source       string
	shortest     bool // the first quantifier is non-greedy, which in PostgreSQL makes the whole expression so
	hasGreedy    bool
	endsAnchored bool
	looksBack    bool // whether it matches depends on the text before the match
}

type translator struct {
	translation
	Flags
	rest string
	out  []byte

	groups        []int // where in out each open group starts
	greedyEnds    []int // where in out each greedy quantifier ends
	atomStart     int
	hasPreference bool // a quantifier or | has settled shortest
	repeatable    bool // a quantifier may follow
	afterWord     bool // what came last must end with a word character
}

func errInvalid(reason string) error {
	return sqlerr.New(pgerrcode.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

func translate(pattern string, flags Flags) (*translation, error) {
	t := &translator{Flags: flags, rest: pattern}
	if err := t.readPrefix(); err != nil {
		return nil, err
	}
	for t.skipIgnored(); t.rest != ""; t.skipIgnored() {
		if err := t.readToken(); err != nil {
			return nil, err
		}
	}
	if len(t.groups) > 0 {
		return nil, errInvalid("parentheses () not balanced")
	}
	t.source, t.hasGreedy = string(t.out), len(t.greedyEnds) > 0
	return &t.translation, nil
}

func (t *translator) skip(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

// readPrefix reads ***= and options such as (?i), which only the start may have.
func (t *translator) readPrefix() error {
	if t.literal = t.literal || t.skip("***="); t.literal {
		return nil
	}
	t.skip("***:")
	if len(t.rest) < 3 || t.rest[:2] != "(?" || !isLetter(rune(t.rest[2])) {
		return nil
	}
	letters, rest, closed := strings.Cut(t.rest[2:], ")")
	for _, letter := range letters {
		if err := t.set(letter); err != nil && sqlerr.From(err).Code == pgerrcode.FeatureNotSupported {
			return err
		} else if err != nil || !closed {
			return errInvalid("invalid embedded option")
		}
	}
	t.rest = rest
	return nil
}

func (t *translator) skipIgnored() {
	for !t.literal {
		if t.expanded {
			t.rest = strings.TrimLeft(t.rest, " \t\n\r\f\v")
		}
		switch {
		case t.skip("(?#"):
			_, t.rest, _ = strings.Cut(t.rest, ")")
		case t.expanded && t.skip("#"):
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		default:
			return
		}
	}
}

func (t *translator) readToken() error {
	switch r := t.next(); {
	case t.literal:
		t.addCharacter(r)
	case r == '*' || r == '+' || r == '?':
		return t.addQuantifier(string(r), false)
	case r == '{' && t.rest != "" && isDigit(rune(t.rest[0])):
		return t.readBound()
	case r == '(':
		return t.openGroup()
	case r == ')':
		return t.closeGroup()
	case r == '|':
		t.addAlternative()
	case r == '^' && t.lineAnchors:
		t.addConstraint(`(?m:^)`)
	case r == '$' && t.lineAnchors:
		t.addConstraint(`(?m:$)`)
	case r == '^':
		t.addConstraint(`\A`)
	case r == '$':
		t.addConstraint(`\z`)
	case r == '.' && t.stopAtNewline:
		t.addAtom(`.`, false)
	case r == '.':
		t.addAtom(`(?s:.)`, false)
	case r == '[':
		return t.readBracket()
	case r == '\\':
		return t.readEscape()
	default:
		t.addCharacter(r)
	}
	return nil
}

func (t *translator) addAtom(source string, isWord bool) {
	t.atomStart, t.out = len(t.out), append(t.out, source...)
	t.repeatable, t.afterWord, t.endsAnchored = true, isWord, false
}

func (t *translator) addCharacter(r rune) {
	t.addAtom("["+t.span(r, r)+"]", isWord(r))
}

func (t *translator) addConstraint(source string) {
	t.addAtom(source, false)
	t.repeatable = false
	t.endsAnchored = strings.ContainsAny(source, "z$")
	t.looksBack = t.looksBack || !t.endsAnchored
}

func (t *translator) openGroup() error {
	for _, lookaround := range []string{"?=", "?!", "?<=", "?<!"} {
		if t.skip(lookaround) {
			return sqlerr.Unsupported("lookahead or lookbehind in a regular expression")
		}
	}
	if t.skip("?:") {
		t.addAtom("(?:", false)
	} else {
		t.addAtom("(", false)
	}
	t.groups = append(t.groups, t.atomStart)
	t.repeatable = false
	return nil
}

func (t *translator) closeGroup() error {
	last := len(t.groups) - 1
	if last < 0 {
		return errInvalid("parentheses () not balanced")
	}
	t.out, t.repeatable = append(t.out, ')'), true
	t.atomStart, t.groups = t.groups[last], t.groups[:last]
	return nil
}

// addAlternative adds |, which always prefers the longest match.
func (t *translator) addAlternative() {
	t.addAtom("|", false)
	t.repeatable = false
	t.prefer(false)
	t.shortest = t.shortest && len(t.groups) > 0
}

func (t *translator) prefer(shortest bool) {
	if !t.hasPreference {
		t.hasPreference, t.shortest = true, shortest
	}
}

// addQuantifier adds a quantifier; a fixed one, {n}, is neither greedy nor otherwise.
func (t *translator) addQuantifier(source string, fixed bool) error {
	if !t.repeatable {
		return errInvalid("quantifier operand invalid")
	}
	lazy := t.skip("?")
	if lazy && source == "{1,1}" {
		t.shortenGroup()
	}
	t.addAtom(source, t.afterWord && (source == "+" || len(source) > 1 && source[1] != '0'))
	t.repeatable = false
	if lazy {
		t.out = append(t.out, '?')
	} else if !fixed {
		t.greedyEnds = append(t.greedyEnds, len(t.out))
	}
	if !fixed {
		t.prefer(lazy)
	}
	return nil
}

// shortenGroup carries out (...){1,1}?, which makes the quantifiers in the group take as little as they can.
func (t *translator) shortenGroup() {
	for last := len(t.greedyEnds) - 1; last >= 0 && t.greedyEnds[last] > t.atomStart; last-- {
		t.out, t.greedyEnds = slices.Insert(t.out, t.greedyEnds[last], '?'), t.greedyEnds[:last]
	}
	t.hasPreference = t.hasPreference && len(t.greedyEnds) > 0
}

func (t *translator) readBound() error {
	const maxCount = 255
	bound, rest, closed := strings.Cut(t.rest, "}")
	if !closed && strings.Trim(bound, "0123456789,") == "" {
		return errInvalid("braces {} not balanced")
	}
	t.rest = rest
	lowText, highText, isRange := strings.Cut(bound, ",")
	low, err := strconv.ParseUint(lowText, 10, 8)
	high, source := uint64(maxCount), fmt.Sprintf("{%d}", low)
	if err == nil && highText != "" {
		high, err = strconv.ParseUint(highText, 10, 8)
		source = fmt.Sprintf("{%d,%d}", low, high)
	} else if isRange {
		source = fmt.Sprintf("{%d,}", low)
	}
	if err != nil || low > high {
		return errInvalid("invalid repetition count(s)")
	}
	return t.addQuantifier(source, !isRange)
}

func isLetter(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' }
func isDigit(r rune) bool  { return r >= '0' && r <= '9' }
func isWord(r rune) bool   { return isLetter(r) || isDigit(r) || r == '_' }
