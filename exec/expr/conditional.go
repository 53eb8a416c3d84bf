package expr

import (
	"slices"

	"github.com/streamsql/streamsql/vector"
)

// A connectiveStep is AND or OR. While it runs, a word of out is 1 once an arm has decided its row.
type connectiveStep struct {
	arms    []arm
	neutral int64 // the value that decides nothing: true for AND
	out     vector.Vector
	open    []int32
}

func (s *connectiveStep) run(n int) error {
	decided := s.out.Resize(n)
	clear(decided)
	for _, arm := range s.arms {
		if arm.scope == nil {
			s.decideAllRows(arm.result.vector)
		} else if err := s.decideOpenRows(arm); err != nil {
			return err
		}
	}
	for i := range decided {
		decided[i] ^= s.neutral
	}
	for row := range s.out.Nulls.All() {
		wasDecided := decided[row] ^ s.neutral
		decided[row] &= wasDecided
		s.out.Nulls[row>>6] ^= uint64(wasDecided) << (row & 63)
	}
	return nil
}

func (s *connectiveStep) decideAllRows(v *vector.Vector) {
	decided, neutral := s.out.Words, s.neutral
	if neutral == 0 || len(v.Nulls) == 0 { // a NULL's word is false
		for row, word := range v.Words[:len(decided)] {
			decided[row] |= word ^ neutral
		}
	} else {
		for row, word := range v.Words[:len(decided)] {
			decided[row] |= (word | int64(v.Nulls.Bit(row))) ^ 1
		}
	}
	s.out.Nulls.Union(v.Nulls)
}

func (s *connectiveStep) decideOpenRows(a arm) error {
	decided := s.out.Words
	open, count := resize(s.open, len(decided)), 0
	for row, word := range decided {
		open[count] = int32(row)
		count += int(word ^ 1)
	}
	if s.open = open[:count]; count == 0 {
		return nil
	}
	v, _, err := a.evaluate(s.open, len(decided)) // an arm with a scope has just those rows
	if err != nil {
		return err
	}
	for i, row := range s.open {
		decided[row] = v.Words[i] ^ s.neutral
	}
	for i := range v.Nulls.All() {
		decided[s.open[i]] = 0
		s.out.Nulls.Add(int(s.open[i]))
	}
	return nil
}

// A choice builds a result each of whose rows comes from one of several arms.
type choice struct {
	arms        []arm
	out         vector.Vector
	open, taken []int32 // the rows that have no arm yet, and those that take the current one
}

// finish gives the chosen rows the value of an arm.
func (c *choice) finish(a arm, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	v, at, err := a.evaluate(rows, c.out.Len())
	if err == nil {
		c.scatter(rows, v, at)
	}
	return err
}

// scatter copies row at[i] of v to rows[i] of the result.
func (c *choice) scatter(rows []int32, v *vector.Vector, at []int32) {
	if c.scatterPresent(rows, v, at); v.Nulls.Any() {
		for i, row := range rows {
			if v.IsNull(int(at[i])) {
				c.out.Nulls.Add(int(row))
			}
		}
	}
}

// scatterPresent is scatter for rows that are not NULL.
func (c *choice) scatterPresent(rows []int32, v *vector.Vector, at []int32) {
	out, at := c.out.Words, at[:len(rows)]
	if len(v.Data) == 0 || len(rows) == len(out) {
		for i, row := range rows {
			out[row] = v.Words[at[i]]
		}
		if len(v.Data) > 0 {
			c.out.Borrow(v.Data)
		}
	} else {
		var previous, stored int64 // so that a constant is stored once
		for i, row := range rows {
			if word := v.Words[at[i]]; word != previous {
				previous, stored = word, c.out.Store(v, int(at[i]))
			}
			out[row] = stored
		}
	}
}

type caseStep struct{ choice }

func (s *caseStep) run(n int) error {
	s.out.Resize(n)
	s.open, s.taken = resize(s.open, n), resize(s.taken, n)
	open, arms := vector.Identity(n), s.arms
	for ; len(arms) > 1 && len(open) > 0; arms = arms[2:] {
		condition, at, err := arms[0].evaluate(open, n)
		if err != nil {
			return err
		}
		taken := partition(open, condition.Words, at, s.taken, s.open)
		open = s.open[:len(open)-taken]
		if err := s.finish(arms[1], s.taken[:taken]); err != nil {
			return err
		}
	}
	return s.finish(arms[0], open)
}

// partition copies each of rows to yes or to no, which may be rows itself, and counts the former.
func partition(rows []int32, conditions []int64, at, yes, no []int32) int {
	count, at := 0, at[:len(rows)]
	for i, row := range rows {
		holds := conditions[at[i]]
		yes[count], no[i-count] = row, row
		count += int(holds)
	}
	return count
}

type coalesceStep struct {
	choice
	takenAt []int32
}

func (s *coalesceStep) run(n int) error {
	s.out.Resize(n)
	open, last := vector.Identity(n), len(s.arms)-1
	for _, arm := range s.arms[:last] {
		v, at, err := arm.evaluate(open, n)
		if err != nil {
			return err
		}
		if !v.Nulls.Any() {
			s.scatterPresent(open, v, at)
			return nil
		}
		s.open, s.taken, s.takenAt = resize(s.open, n), resize(s.taken, n), resize(s.takenAt, n)
		nulls := 0
		for i, row := range open {
			place := at[i]
			s.open[nulls], s.taken[i-nulls], s.takenAt[i-nulls] = row, row, place
			nulls += int(v.Nulls.Bit(int(place)))
		}
		s.scatterPresent(s.taken[:len(open)-nulls], v, s.takenAt)
		open = s.open[:nulls]
	}
	return s.finish(s.arms[last], open)
}

func resize(rows []int32, n int) []int32 { return slices.Grow(rows[:0], n)[:n] }
