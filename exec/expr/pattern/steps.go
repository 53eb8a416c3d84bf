package pattern

import (
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// A byteSet has bytes, and endOfText.
type byteSet [endOfText + 1]bool

const endOfText = 256

func (set *byteSet) admits(s []byte, at int) bool {
	if at < len(s) {
		return set[s[at]]
	}
	return set[endOfText]
}

// A step is an instruction of package regexp's, with what lets a backtracker take it quickly.
type step struct {
	*syntax.Inst
	// first has all that the text can go on with, if this step is to lead to a match.
	first byteSet
	// bytewise says of a character's step that it takes just the characters that are made of first's bytes.
	bytewise bool
	// run says of a choice that it greedily repeats such a step.
	run bool
	// finishes says that a match is sure to end where this step starts.
	finishes bool
}

func isCharacter(op syntax.InstOp) bool { return op >= syntax.InstRune }

func prepareSteps(program *syntax.Prog) []step {
	steps := make([]step, len(program.Inst))
	for i := range steps {
		if steps[i].Inst = &program.Inst[i]; isCharacter(steps[i].Op) {
			steps[i].describeCharacter()
		}
	}
	for i := range steps {
		s := &steps[i]
		if !isCharacter(s.Op) {
			gatherFirst(steps, uint32(i), &s.first, make([]bool, len(steps)))
		}
		s.run = s.Op == syntax.InstAlt && steps[s.Out].bytewise && steps[s.Out].Out == uint32(i)
		last := s
		for last.Op == syntax.InstCapture || last.Op == syntax.InstNop {
			last = &steps[last.Out]
		}
		s.finishes = last.Op == syntax.InstMatch
	}
	return steps
}

func (s *step) describeCharacter() {
	if len(s.Rune) == 0 {
		return
	}
	last := s.Rune[len(s.Rune)-1]
	narrow := last < utf8.RuneSelf && (len(s.Rune) > 1 || syntax.Flags(s.Arg)&syntax.FoldCase == 0)
	s.bytewise = narrow || len(s.Rune) > 1 && last == unicode.MaxRune && s.Rune[len(s.Rune)-2] <= utf8.RuneSelf
	for b := range endOfText {
		s.first[b] = b < utf8.RuneSelf && s.MatchRune(rune(b)) || b >= utf8.RuneSelf && !narrow
	}
}

func gatherFirst(steps []step, at uint32, set *byteSet, seen []bool) {
	if seen[at] {
		return
	}
	seen[at] = true
	switch s := &steps[at]; {
	case s.Op == syntax.InstFail:
	case s.Op == syntax.InstEmptyWidth && syntax.EmptyOp(s.Arg)&syntax.EmptyEndText != 0:
		set[endOfText] = true
	case s.Op == syntax.InstMatch || isCharacter(s.Op):
		for b := range set {
			set[b] = set[b] || s.first[b] || s.Op == syntax.InstMatch
		}
	case s.Op == syntax.InstAlt:
		gatherFirst(steps, s.Arg, set, seen)
		fallthrough
	default:
		gatherFirst(steps, s.Out, set, seen)
	}
}
