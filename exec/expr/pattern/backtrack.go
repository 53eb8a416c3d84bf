package pattern

import (
	"regexp/syntax"
	"unicode/utf8"
)

// A backtracker finds the match that package regexp would, several times sooner and with no allocation. It does not
// remember where it has been, so it could take exponential time: it gives up once it has spent a linear budget.
type backtracker struct {
	steps    []step
	start    uint32
	anchored bool
	longest  bool

	text    []byte
	budget  int
	choices []choice
	groups  Match
	best    Match
}

// A choice is what is left to try: a step at each offset from high down to low.
// With a step of restore, it takes back a group's bound: groups[low] was high.
type choice struct {
	step      uint32
	low, high int
}

const restore = ^uint32(0)

// newBacktracker returns nil for an expression that is too large to prepare.
func newBacktracker(source string, longest bool) *backtracker {
	const maxSteps = 400
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil
	}
	bounds := 2 * (tree.MaxCap() + 1)
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || len(program.Inst) > maxSteps {
		return nil
	}
	return &backtracker{
		steps: prepareSteps(program), start: uint32(program.Start), longest: longest,
		anchored: program.StartCond()&syntax.EmptyBeginText != 0,
		groups:   make(Match, bounds), best: make(Match, bounds),
	}
}

// find returns the first match from an offset on, or nil. It lasts until the next call.
func (b *backtracker) find(s []byte, from int) (m Match, finished bool) {
	const stepsPerByte, mostSteps = 32, 1 << 20
	b.text, b.budget, b.best[1] = s, min(stepsPerByte*(len(s)-from+8), mostSteps), -1
	for i := range b.groups {
		b.groups[i] = -1
	}
	first := &b.steps[b.start].first
	for at := from; at <= len(s) && (at == 0 || !b.anchored); at++ {
		if !first.admits(s, at) || !startsCharacter(s, at) {
			continue
		}
		if b.matchAt(at); b.budget < 0 {
			return nil, false
		}
		if b.best[1] >= 0 {
			return b.best, true
		}
	}
	return nil, true
}

func startsCharacter(s []byte, at int) bool { return at == len(s) || utf8.RuneStart(s[at]) }

func (b *backtracker) matchAt(start int) {
	b.groups[0], b.choices = start, b.choices[:0]
	for next, at, more := b.start, start, true; more && b.budget >= 0; next, at, more = b.backtrack() {
		end := b.follow(next, at)
		if end <= b.best[1] {
			continue
		}
		copy(b.best, b.groups)
		if b.best[1] = end; !b.longest || end == len(b.text) {
			return
		}
	}
}

// backtrack returns the next choice that may lead to a match.
func (b *backtracker) backtrack() (next uint32, at int, more bool) {
	for ; len(b.choices) > 0; b.choices = b.choices[:len(b.choices)-1] {
		c := &b.choices[len(b.choices)-1]
		if c.step == restore {
			b.groups[c.low] = c.high
			continue
		}
		first := &b.steps[c.step].first
		for at = c.high; at >= c.low; at-- {
			if first.admits(b.text, at) && startsCharacter(b.text, at) {
				c.high = at - 1
				return c.step, at, true
			}
		}
	}
	return 0, 0, false
}

// follow takes the preferred way from a step, and returns where it matches, or -1.
func (b *backtracker) follow(next uint32, at int) (end int) {
	text, steps := b.text, b.steps
	for ; b.budget >= 0; b.budget-- {
		s := &steps[next]
		if !s.first.admits(text, at) {
			return -1
		}
		switch next = s.Out; {
		case isCharacter(s.Op) && text[at] < utf8.RuneSelf:
			at++
		case isCharacter(s.Op):
			r, size := utf8.DecodeRune(text[at:])
			if at += size; !s.MatchRune(r) {
				return -1
			}
		case s.run:
			next, at = s.Arg, b.takeRun(s, at)
		case s.Op == syntax.InstAlt && !steps[next].first.admits(text, at):
			next = s.Arg
		case s.Op == syntax.InstAlt:
			b.choices = append(b.choices, choice{s.Arg, at, at})
		case s.Op == syntax.InstCapture:
			b.choices, b.groups[s.Arg] = append(b.choices, choice{restore, int(s.Arg), b.groups[s.Arg]}), at
		case s.Op == syntax.InstMatch:
			return at
		case s.Op == syntax.InstEmptyWidth && !s.MatchEmptyWidth(around(text, at)):
			return -1
		}
	}
	return -1
}

// takeRun returns where a run ends, and leaves the shorter ones to try.
func (b *backtracker) takeRun(s *step, at int) (end int) {
	text, repeated := b.text, &b.steps[s.Out].first
	for end = at; end < len(text) && repeated[text[end]]; {
		end++
	}
	if b.budget -= end - at; end > at && !b.steps[s.Arg].finishes {
		b.choices = append(b.choices, choice{s.Arg, at, end - 1})
	}
	return end
}

// around returns the bytes on each side of an offset, or -1. An assertion asks only about ASCII.
func around(s []byte, at int) (before, after rune) {
	if before, after = -1, -1; at > 0 {
		before = rune(s[at-1])
	}
	if at < len(s) {
		after = rune(s[at])
	}
	return before, after
}
