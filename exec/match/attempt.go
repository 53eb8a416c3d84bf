package match

import (
	"math"
)

// Any stands for all the variables at once.
const Any = -1

// A Match is consecutive rows, each given to a variable.
type Match struct {
	Start     int
	variables []uint8   // of each row
	offsets   [][]int32 // of each variable's rows, from Start
}

// Count returns how many rows a variable has.
func (m *Match) Count(variable int) int {
	switch {
	case variable == Any:
		return len(m.variables)
	case variable >= len(m.offsets):
		return 0
	}
	return len(m.offsets[variable])
}

// Position returns where a variable's i-th row is, counting from zero.
func (m *Match) Position(variable, i int) int {
	if variable == Any {
		return m.Start + i
	}
	return m.Start + int(m.offsets[variable][i])
}

func (m *Match) push(variable uint8) {
	m.offsets[variable] = append(m.offsets[variable], int32(len(m.variables)))
	m.variables = append(m.variables, variable)
}

func (m *Match) truncate(rows int) {
	for _, variable := range m.variables[rows:] {
		m.offsets[variable] = m.offsets[variable][:len(m.offsets[variable])-1]
	}
	m.variables = m.variables[:rows]
}

// An attempt is the search for the match that starts at one row.
type attempt struct {
	Match
	code []instruction
	place
	forks    []fork
	deadEnds deadEnds
	deadline int64 // no row from this time on is in the match
	// expired says that a branch has failed for the deadline, so a later start might pass there.
	expired bool
}

// A place is an instruction, and how many of the turns around it have yet to take a row.
type place struct{ at, empty int32 }

// A fork is a branch on the way to the present place.
type fork struct {
	place
	rows   int32
	second bool // the first way has failed
}

type outcome uint8

const (
	going outcome = iota
	failed
	waiting
	matched
)

// begin forgets the last attempt, but for the dead ends that are so from any start. It must not be a later one.
func (a *attempt) begin(start int, time, within int64) {
	a.truncate(0)
	if a.expired {
		a.deadEnds.clear()
	}
	a.deadEnds.moveTo(start)
	a.Start, a.place, a.forks, a.deadline, a.expired = start, place{}, a.forks[:0], math.MaxInt64, false
	if within > 0 && time < math.MaxInt64-within {
		a.deadline = time + within
	}
}

// run goes on until the attempt has an outcome. It may hold no more rows than room.
func (a *attempt) run(in *Input, room int) (result outcome, err error) {
	for result == going && err == nil {
		switch i := &a.code[a.at]; i.op {
		case take:
			result, err = a.take(i.variable, in, room)
		case branch:
			result = a.branch(i)
		case jump:
			a.at = i.target
		case enter:
			a.at, a.empty = a.at+1, a.empty+1
		case leave:
			if a.at++; a.empty > 0 {
				a.at, a.empty = i.target, a.empty-1
			}
		case accept:
			result = matched
		}
		if result == failed && err == nil {
			result, err = a.retreat()
		}
	}
	return result, err
}

func (a *attempt) take(variable uint8, in *Input, room int) (outcome, error) {
	next := a.Start - in.First + len(a.variables)
	switch {
	case next == len(in.Rows) && in.Passed == math.MaxInt64:
		return failed, nil
	case next == len(in.Rows) && in.Passed < a.deadline:
		return waiting, nil
	case next == len(in.Rows) || in.Rows[next].Time >= a.deadline && a.deadline != math.MaxInt64:
		a.expired = true
		return failed, nil
	}
	row, bit := &in.Rows[next], uint64(1)<<variable
	if (row.Meets|row.Untested)&bit == 0 {
		return failed, nil
	}
	if len(a.variables) >= room {
		return failed, errTooLong
	}
	if a.push(variable); row.Untested&bit != 0 {
		if meets, err := in.Test(int(variable), &a.Match); !meets || err != nil {
			return failed, err
		}
	}
	a.place = place{at: a.at + 1}
	return going, nil
}

func (a *attempt) branch(i *instruction) outcome {
	if a.deadEnds.has(&a.Match, i.slot+a.empty) {
		return failed
	}
	a.forks = append(a.forks, fork{place: a.place, rows: int32(len(a.variables))})
	if a.at++; i.targetFirst {
		a.at = i.target
	}
	return going
}

// retreat takes the second way of the last fork that has one left.
func (a *attempt) retreat() (outcome, error) {
	for ; len(a.forks) > 0; a.forks = a.forks[:len(a.forks)-1] {
		f := &a.forks[len(a.forks)-1]
		i := &a.code[f.at]
		a.truncate(int(f.rows))
		if !f.second {
			if f.second, a.place = true, (place{f.at + 1, f.empty}); !i.targetFirst {
				a.at = i.target
			}
			return going, nil
		}
		if err := a.deadEnds.add(&a.Match, i.slot+f.empty); err != nil {
			return failed, err
		}
	}
	return failed, nil
}
