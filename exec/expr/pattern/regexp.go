package pattern

import (
	"errors"
	"iter"
	"regexp"
	"regexp/syntax"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/sqlerr"
)

// Flags are the options of a regular expression.
type Flags struct {
	Global bool // for the caller: every match counts, not only the first

	ignoreCase    bool
	stopAtNewline bool // . and [^x] do not match one
	lineAnchors   bool // ^ and $ match beside one
	expanded      bool // white space and # comments are ignored
	literal       bool
}

// ParseFlags reads the letters that the regexp functions take.
func ParseFlags(letters string) (f Flags, err error) {
	for _, letter := range letters {
		if letter == 'g' {
			f.Global = true
		} else if err := f.set(letter); err != nil {
			return f, err
		}
	}
	return f, nil
}

func (f *Flags) set(letter rune) error {
	switch letter {
	case 'i', 'c':
		f.ignoreCase = letter == 'i'
	case 'x', 't':
		f.expanded = letter == 'x'
	case 'm', 'n', 'p', 's', 'w':
		f.stopAtNewline, f.lineAnchors = letter != 's' && letter != 'w', letter != 's' && letter != 'p'
	case 'q':
		f.literal = true
	case 'b', 'e':
		return sqlerr.Unsupported("the regular expression option %q", string(letter))
	default:
		return sqlerr.New(pgerrcode.InvalidParameterValue, `invalid regular expression option: "%c"`, letter)
	}
	return nil
}

// A Regexp is a compiled regular expression. One goroutine at a time may use it.
type Regexp struct {
	*translation
	re       *regexp.Regexp
	landmark landmark
	locates  bool // the caller wants to know where matches are
	// resumed matches one character and then re as group 1. It lets ^ and \y see what is before a search's start.
	resumed *regexp.Regexp

	quick    *backtracker // nil until searches have repaid it
	searches int
}

const searchesToPrepare = 16

// Compile compiles one of PostgreSQL's advanced regular expressions, to tell whether texts match.
func Compile(pattern string, flags Flags) (*Regexp, error) {
	t, err := translate(pattern, flags)
	if err != nil {
		return nil, err
	}
	r := &Regexp{translation: t}
	if tree, err := syntax.Parse(t.source, syntax.Perl); err == nil { // compile words the error
		ceiling.EnforcePattern(2 * unrolled(tree)) // an optional copy takes a branch too
		r.landmark = findLandmark(tree)
	}
	r.re, err = r.compile(t.source)
	return r, err
}

// unrolled is about how many parts an expression has once its counted repetitions are written out.
func unrolled(re *syntax.Regexp) (parts int) {
	if re.Op == syntax.OpLiteral {
		return len(re.Rune)
	}
	for _, sub := range re.Sub {
		parts += unrolled(sub)
	}
	if re.Op == syntax.OpRepeat {
		parts *= max(re.Min, re.Max)
	}
	return parts + 1
}

// CompileToLocate is Compile for a caller that wants to know where the matches are.
func CompileToLocate(pattern string, flags Flags) (*Regexp, error) {
	r, err := Compile(pattern, flags)
	switch {
	case err != nil:
		return nil, err
	case r.shortest && r.hasGreedy && !r.endsAnchored:
		// PostgreSQL would take the shortest match overall, which package regexp cannot be asked for.
		return nil, sqlerr.Unsupported("a greedy quantifier after a leading non-greedy one").
			WithHint("Make all the quantifiers non-greedy, or end the regular expression with $.")
	case r.looksBack:
		r.resumed, err = r.compile(`(?s:.)(` + r.source + `)`)
	}
	r.locates = true
	return r, err
}

func (r *Regexp) compile(source string) (*regexp.Regexp, error) {
	re, err := regexp.Compile(source)
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, sqlerr.Unsupported("a regular expression this complex").WithDetail("%s", e.Code)
	}
	if !r.shortest {
		re.Longest()
	}
	return re, nil
}

// Groups is the number of parenthesized subexpressions.
func (r *Regexp) Groups() int { return r.re.NumSubexp() }

// Matches reports whether s has a match.
func (r *Regexp) Matches(s []byte) bool {
	start, ok := r.landmark.skip(s, 0)
	if !ok {
		return false
	}
	if m, finished := r.findQuickly(s, start); finished {
		return m != nil
	}
	if r.looksBack {
		start = 0
	}
	return r.re.Match(s[start:])
}

// A Match is the offsets at which a match, and then each of its groups, starts and ends.
type Match []int

// Group returns the bounds of a group, or for 0 of the whole match, if it took part.
func (m Match) Group(n int) (start, end int, ok bool) {
	if 2*n >= len(m) || m[2*n] < 0 {
		return 0, 0, false
	}
	return m[2*n], m[2*n+1], true
}

// All yields the matches from an offset on. Unlike package regexp's, they include an empty one just after another.
// Each lasts until the next.
func (r *Regexp) All(s []byte, from int) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		for from <= len(s) {
			m := r.find(s, from)
			if m == nil || !yield(m) {
				return
			}
			if from = m[1]; m[0] == m[1] {
				_, size := utf8.DecodeRune(s[from:])
				from += max(size, 1)
			}
		}
	}
}

func (r *Regexp) find(s []byte, from int) Match {
	from, ok := r.landmark.skip(s, from)
	if !ok {
		return nil
	}
	if m, finished := r.findQuickly(s, from); finished {
		return m
	}
	return r.findSurely(s, from)
}

func (r *Regexp) findQuickly(s []byte, from int) (m Match, finished bool) {
	if r.searches++; r.searches == searchesToPrepare {
		r.quick = newBacktracker(r.source, r.locates && !r.shortest)
	}
	if r.quick == nil {
		return nil, false
	}
	return r.quick.find(s, from)
}

func (r *Regexp) findSurely(s []byte, from int) (m Match) {
	if from == 0 || r.resumed == nil {
		m = r.re.FindSubmatchIndex(s[from:])
	} else {
		_, size := utf8.DecodeLastRune(s[:from])
		from -= size
		if m = r.resumed.FindSubmatchIndex(s[from:]); m != nil {
			m = m[2:]
		}
	}
	for i, offset := range m {
		if offset >= 0 {
			m[i] += from
		}
	}
	return m
}

// Expand appends a replacement in which \1 to \9 stand for groups, \& for the match and \\ for a backslash.
// It stops early once dst is longer than limit.
func (m Match) Expand(dst, replacement, s []byte, limit int) []byte {
	for i := 0; i < len(replacement) && len(dst) <= limit; i++ {
		b, next := replacement[i], byte(0)
		if b == '\\' && i+1 < len(replacement) {
			next = replacement[i+1]
		}
		switch {
		case next == '&':
			dst, i = append(dst, s[m[0]:m[1]]...), i+1
		case next >= '1' && next <= '9':
			start, end, _ := m.Group(int(next - '0'))
			dst, i = append(dst, s[start:end]...), i+1
		case next == '\\':
			dst, i = append(dst, b), i+1
		default:
			dst = append(dst, b)
		}
	}
	return dst
}
