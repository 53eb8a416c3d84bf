package match

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// A condition tests the last of the rows from start on, given the variable of each.
type condition func(start int, variables []int) bool

// A backtracker is the plain definition: it tries every way, in the order of preference.
type backtracker struct {
	Rules
	rows  []Row
	holds condition
	// passed is as in Input. With more rows to come, a match is not certain once a better way has run out of them.
	passed    int64
	start     int
	uncertain bool
}

func (b *backtracker) walk(p *Pattern, taken []int, rest func([]int) bool) bool {
	switch p.Kind {
	case One:
		at, limit := b.start+len(taken), int64(math.MaxInt64)
		if b.Within > 0 {
			limit = b.rows[b.start].Time + b.Within
		}
		if at == len(b.rows) {
			b.uncertain = b.passed < limit
			return b.uncertain
		}
		taken = append(slices.Clip(taken), p.Variable)
		return b.rows[at].Time < limit && b.holds(b.start, taken) && rest(taken)
	case Choice:
		return slices.ContainsFunc(p.Parts, func(part *Pattern) bool { return b.walk(part, taken, rest) })
	case Repeat:
		return b.repeat(p, 0, taken, rest)
	}
	if len(p.Parts) == 0 {
		return rest(taken)
	}
	return b.walk(p.Parts[0], taken, func(taken []int) bool { return b.walk(&Pattern{Kind: Sequence, Parts: p.Parts[1:]}, taken, rest) })
}

func (b *backtracker) repeat(p *Pattern, turns int, taken []int, rest func([]int) bool) bool {
	again := func() bool {
		return turns != p.Max && b.walk(p.Parts[0], taken, func(after []int) bool {
			if turns >= p.Min && len(after) == len(taken) {
				return rest(after)
			}
			return b.repeat(p, turns+1, after, rest)
		})
	}
	switch {
	case turns < p.Min:
		return again()
	case p.Reluctant:
		return rest(taken) || again()
	}
	return again() || rest(taken)
}

func (b *backtracker) all() (found []string) {
	for b.start = 0; b.start < len(b.rows); b.start++ {
		var taken []int
		b.uncertain = false
		matched := b.walk(b.Pattern, nil, func(variables []int) bool { taken = variables; return true })
		if b.uncertain && b.Skip.To != NextRow {
			break
		}
		if !matched || b.uncertain {
			continue
		}
		next, code := b.skip(taken)
		if code != "" {
			found = append(found, fmt.Sprint(b.start, code))
			continue
		}
		found = append(found, fmt.Sprint(b.start, taken))
		b.start += next - 1
	}
	slices.Sort(found)
	return found
}

func (b *backtracker) skip(taken []int) (rows int, code string) {
	if len(taken) == 0 || b.Skip.To == NextRow {
		return 1, ""
	}
	if b.Skip.To == PastLastRow {
		return len(taken), ""
	}
	rows = slices.Index(taken, b.Skip.Variable)
	for i, variable := range taken {
		if b.Skip.To == LastOf && variable == b.Skip.Variable {
			rows = i
		}
	}
	return rows, map[int]string{-1: "2202K", 0: "2202L"}[rows]
}

func randomPattern(r *rand.Rand, depth int) *Pattern {
	switch kind := r.IntN(7); {
	case depth == 0 || kind == 0:
		return one(r.IntN(3))
	case kind < 3:
		return of(Sequence, []*Pattern{randomPattern(r, depth-1), randomPattern(r, depth-1), one(r.IntN(3))}[:[]int{0, 2, 2, 2, 3}[r.IntN(5)]]...)
	case kind == 3:
		return of(Choice, randomPattern(r, depth-1), randomPattern(r, depth-1))
	}
	bounds := [][2]int{{0, Unbounded}, {1, Unbounded}, {0, 1}, {2, Unbounded}, {1, 3}, {2, 2}}[r.IntN(6)]
	return &Pattern{Kind: Repeat, Parts: []*Pattern{randomPattern(r, depth-1)}, Min: bounds[0], Max: bounds[1], Reluctant: r.IntN(3) == 0}
}

func one(variable int) *Pattern                { return &Pattern{Kind: One, Variable: variable} }
func of(kind Kind, parts ...*Pattern) *Pattern { return &Pattern{Kind: kind, Parts: parts} }
func star(p *Pattern) *Pattern                 { return &Pattern{Kind: Repeat, Parts: []*Pattern{p}, Max: Unbounded} }

// recalled sums up what a Recall may read.
func recalled(recall Recall, start int, variables []int) (sum int) {
	var positions []int
	for i, variable := range variables {
		if variable == recall.Variable || recall.Variable == Any {
			positions = append(positions, start+i)
		}
	}
	for i, position := range positions {
		if recall.All || i == recall.First-1 || i == len(positions)-recall.Last {
			sum += position + 1
		} else if recall.Count {
			sum++
		}
	}
	return sum
}

func variablesOf(m *Match) (variables []int) {
	for _, variable := range m.variables {
		variables = append(variables, int(variable))
	}
	return variables
}

// After each piece of a sequence, the matches so far are exactly those that are certain.
func TestAgainstBacktracking(t *testing.T) {
	for seed := range 6000 {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		skip := Skip{[]Landing{PastLastRow, NextRow, FirstOf, LastOf}[r.IntN(4)], r.IntN(3)}
		want := backtracker{Rules: Rules{randomPattern(r, 3), []int64{0, 0, 3, 9}[r.IntN(4)], skip}}
		recalls := []Recall{[]Recall{{First: 1}, {First: 2}, {Last: 1}, {Last: 2}, {Count: true}, {All: true}}[r.IntN(6)]}[:r.IntN(2)]
		for i := range recalls {
			recalls[i].Variable = r.IntN(4) - 1
		}
		want.holds = func(start int, variables []int) bool {
			row, bit := want.rows[start+len(variables)-1], uint64(1)<<variables[len(variables)-1]
			return row.Meets&bit != 0 || row.Untested&bit != 0 && recalled(recalls[0], start, variables)%3 != 0
		}
		var got []string
		in := Input{
			Test:  func(_ int, m *Match) (bool, error) { return want.holds(m.Start, variablesOf(m)), nil },
			Found: func(m *Match) error { got = append(got, fmt.Sprint(m.Start, variablesOf(m))); return nil },
			Fail: func(start int, err error) error {
				got = append(got, fmt.Sprint(start, sqlerr.From(err).Code))
				return nil
			},
		}
		matcher, search := New(want.Rules, recalls), Search{}
		for size := 6 + r.IntN(7); want.passed != math.MaxInt64; {
			for n := r.IntN(4); n > 0 && len(want.rows) < size; n-- {
				want.passed += r.Int64N(2)
				want.rows = append(want.rows, Row{want.passed, r.Uint64N(8) | r.Uint64N(4), uint64(len(recalls)) << 2})
				want.rows[len(want.rows)-1].Meets &^= want.rows[len(want.rows)-1].Untested
			}
			if want.passed += r.Int64N(2); len(want.rows) == size {
				want.passed = math.MaxInt64
			}
			in.First, in.Passed = search.Earliest(), want.passed
			in.Rows = want.rows[in.First:]
			if err := matcher.Run(&search, &in); err != nil {
				t.Fatal(err)
			}
			if slices.Sort(got); !slices.Equal(got, want.all()) {
				t.Fatalf("seed %d, %d rows:\ngot  %v\nwant %v", seed, len(want.rows), got, want.all())
			}
		}
	}
}

// No row meets the last variable, and every row meets the others: a plain backtracker would never finish.
func TestAmbiguousPatterns(t *testing.T) {
	either, nested := star(of(Choice, one(0), one(1))), star(star(one(0)))
	for name, c := range map[string]struct {
		pattern     *Pattern
		recalls     []Recall
		rows, tests int
		code        string
	}{
		"(a|b)* c":                  {pattern: either, rows: 50_000, tests: 50_000 * 3},
		"(a*)* c":                   {pattern: nested, rows: 50_000, tests: 50_000 * 4},
		"(a*)* c, with a sum":       {pattern: nested, recalls: []Recall{{All: true}}, rows: 100, tests: 100 * 100 * 3},
		"(a|b)* c, with the last a": {pattern: either, recalls: []Recall{{Last: 1}}, rows: 40, tests: 40 * 40 * 40},
		"(a|b)* c, with a sum":      {either, []Recall{{All: true}}, 40, 4 * MaxDeadEnds, pgerrcode.ProgramLimitExceeded},
	} {
		tests, code := 0, ""
		in := Input{
			Rows: slices.Repeat([]Row{{Untested: 7}}, c.rows), Passed: math.MaxInt64,
			Test: func(variable int, _ *Match) (bool, error) { tests++; return variable != 2, nil },
			Fail: func(_ int, err error) error { return err },
		}
		if err := New(Rules{Pattern: of(Sequence, c.pattern, one(2))}, c.recalls).Run(new(Search), &in); err != nil {
			code = sqlerr.From(err).Code
		}
		if code != c.code || tests > c.tests {
			t.Errorf("%s: error %q after %d tests; want %q within %d", name, code, tests, c.code, c.tests)
		}
	}
}
