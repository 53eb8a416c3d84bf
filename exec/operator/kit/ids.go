package kit

import "github.com/streamsql/streamsql/vector"

// An IDSet is a set of numbers, of groups or rows, that can be listed in the time that it took to fill.
type IDSet struct {
	List    []int32
	Members vector.Bitmap
}

// Add adds those that are new.
func (s *IDSet) Add(ids ...int32) {
	for _, id := range ids {
		if !s.Members.Has(int(id)) {
			s.Members.Add(int(id))
			s.List = append(s.List, id)
		}
	}
}

// SortIfDense lists a set that is large and has many of the groups in their order, so that their state is read in that too.
func (s *IDSet) SortIfDense() {
	if len(s.List) <= max(vector.BatchRows, len(s.Members)) {
		return
	}
	s.List = s.List[:0]
	for id := range s.Members.All() {
		s.List = append(s.List, int32(id))
	}
}

// Clear keeps the memory.
func (s *IDSet) Clear() {
	for _, id := range s.List {
		s.Members.Remove(int(id))
	}
	s.List = s.List[:0]
}

// Renumbered returns the members of set that are in kept, by their place there.
func Renumbered(set vector.Bitmap, kept []int32) (result IDSet) {
	for id, old := range kept {
		if set.Has(int(old)) {
			result.Add(int32(id))
		}
	}
	return result
}

// KeptAt moves the elements at some places, which ascend, to the front of s, and returns them.
func KeptAt[T any](s []T, places []int32) []T {
	if len(places) == len(s) {
		return s
	}
	for i, place := range places {
		s[i] = s[place]
	}
	return s[:len(places)]
}

// Lengthened pads s with zeros to n elements. It doubles, because append's steps copy a large slice many times.
func Lengthened[T any](s []T, n int) []T {
	if n > cap(s) {
		return append(make([]T, 0, max(n, 2*len(s))), s...)[:n]
	}
	clear(s[len(s):n])
	return s[:n]
}
