package match

import (
	"errors"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

var (
	errSkipToNoRow    = sqlerr.New("2202K", "AFTER MATCH SKIP names a variable that has no row in the match")
	errSkipToFirstRow = sqlerr.New("2202L", "AFTER MATCH SKIP cannot go to the first row of the match")
	errTooLong        = sqlerr.New(pgerrcode.ProgramLimitExceeded, "the unfinished matches of a partition may have at most %d rows", MaxRows).
				WithHint("Bound the pattern with WITHIN.")
	errTooAmbiguous = sqlerr.New(pgerrcode.ProgramLimitExceeded, "a match may try at most %d ways to give its rows to variables", MaxDeadEnds).
			WithHint("Let fewer rows meet the conditions of several variables, or bound the pattern with WITHIN.")
)

// A Skip says where the search goes on after a match. After one of no rows, that is always the next row.
type Skip struct {
	To       Landing `json:",omitempty"`
	Variable int     `json:",omitempty"`
}

// A Landing is a kind of Skip.
type Landing string

// The landings.
const (
	PastLastRow Landing = ""
	NextRow     Landing = "next row"
	FirstOf     Landing = "first"
	LastOf      Landing = "last"
)

// Rules are what to search for. They are plain data.
type Rules struct {
	Pattern *Pattern
	// Within, unless zero, is more than the time from a match's first row to its last.
	Within int64 `json:",omitempty"`
	Skip   Skip
}

// A Row has a bit for each variable whose condition it Meets, and for each that is Untested.
type Row struct {
	Time            int64
	Meets, Untested uint64
}

// Input is what is known of a sequence.
type Input struct {
	// Rows start at the position First, which is no later than the search's Earliest.
	Rows  []Row
	First int
	// Passed is a time that no row to come is before, or math.MaxInt64 if none will come.
	Passed int64

	// Test reports whether the last row of a match so far meets the condition of its variable.
	Test func(variable int, m *Match) (bool, error)
	// Found borrows each match. Fail takes an error in the one that starts at a position, and may let the search go on.
	Found func(m *Match) error
	Fail  func(start int, err error) error
}

// A Search is how far one sequence has been searched. The zero Search is at its start.
type Search struct {
	next int // the first row that has not been tried as a start
	open []opening
}

// An opening is a start whose attempt waits. A short one is not kept, but made again.
type opening struct {
	start   int
	attempt *attempt
}

// SearchFrom returns a search that ignores earlier starts.
func SearchFrom(position int) Search { return Search{next: position} }

// Earliest returns the first position at which a match may yet start. A SearchFrom there, once it has been run
// over the same rows, is as this one.
func (s *Search) Earliest() int {
	if len(s.open) > 0 {
		return s.open[0].start
	}
	return s.next
}

// LastWaiting returns the last start before end whose match waits for rows, if there is one.
func (s *Search) LastWaiting(end int) (start int, found bool) {
	for i := len(s.open) - 1; i >= 0; i-- {
		if s.open[i].start < end {
			return s.open[i].start, true
		}
	}
	return 0, false
}

// A Matcher runs any number of searches, one at a time.
type Matcher struct {
	Rules
	program *program
	recalls []Recall
	// starters has the variables that may take a match's first row, unless a match may have none.
	starters   uint64
	mayBeEmpty bool

	spare *attempt
	room  int
}

// New returns a matcher for a pattern that passes Check. The recalls must cover all that Test reads.
func New(rules Rules, recalls []Recall) *Matcher {
	m := &Matcher{Rules: rules, program: compile(rules.Pattern), recalls: recalls, mayBeEmpty: rules.Pattern.shortest() == 0}
	for variable := range m.program.variables {
		if rules.Pattern.Earliest(variable) == 0 {
			m.starters |= 1 << variable
		}
	}
	m.spare = m.newAttempt()
	return m
}

func (m *Matcher) newAttempt() *attempt {
	return &attempt{
		Match: Match{offsets: make([][]int32, m.program.variables)}, code: m.program.code,
		deadEnds: deadEnds{recalls: m.recalls, slots: m.program.slots},
	}
}

// Run finds the matches that have become certain.
func (m *Matcher) Run(s *Search, in *Input) error {
	m.spare.deadEnds.clear()
	open := s.open
	m.room, s.open = MaxRows, s.open[:0]
	for i, o := range open {
		open[i].attempt = nil
		if err := m.try(s, in, o); err != nil {
			return err
		}
	}
	// Where the search goes on depends on the match before, unless that is always the next row.
	for s.next < in.First+len(in.Rows) && (len(s.open) == 0 || m.Skip.To == NextRow) {
		row := &in.Rows[s.next-in.First]
		if s.next++; (row.Meets|row.Untested)&m.starters == 0 && !m.mayBeEmpty {
			continue
		}
		if err := m.try(s, in, opening{start: s.next - 1}); err != nil {
			return err
		}
	}
	return nil
}

func (m *Matcher) try(s *Search, in *Input, o opening) error {
	const shortRows = 8
	a := o.attempt
	if a == nil {
		a = m.spare
		a.begin(o.start, in.Rows[o.start-in.First].Time, m.Within)
	}
	result, err := a.run(in, m.room)
	if result == waiting {
		if m.room -= len(a.variables); a == m.spare && len(a.variables) > shortRows {
			o.attempt, m.spare = a, m.newAttempt()
		}
		s.open = append(s.open, o)
		return nil
	}
	if m.spare = a; result == matched {
		if err = m.skip(s, &a.Match); err == nil {
			return in.Found(&a.Match)
		}
	}
	if errors.Is(err, errTooLong) || errors.Is(err, errTooAmbiguous) { // the next start would only meet it again
		s.next = in.First + len(in.Rows)
	}
	if err != nil {
		return in.Fail(o.start, err)
	}
	return nil
}

func (m *Matcher) skip(s *Search, found *Match) error {
	rows := found.Count(m.Skip.Variable)
	switch {
	case m.Skip.To == NextRow || found.Count(Any) == 0:
		return nil
	case m.Skip.To == PastLastRow:
		s.next = found.Start + found.Count(Any)
		return nil
	case rows == 0:
		return errSkipToNoRow
	case m.Skip.To == FirstOf:
		rows = 1
	}
	next := found.Position(m.Skip.Variable, rows-1)
	if next == found.Start {
		return errSkipToFirstRow
	}
	s.next = next
	return nil
}
