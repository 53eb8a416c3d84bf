package vector

// fullBytes is the Size at which a batch that is being filled has enough, however few its rows.
const fullBytes = 2 << 20

// A Stride says how many rows or keys to copy at once, where their size shows only when they have been copied.
// The zero Stride begins with a few.
type Stride struct{ next int }

// Len is how many to copy next.
func (s *Stride) Len() int {
	const first = 16
	if s.next == 0 {
		return first
	}
	return s.next
}

// Took notes how many were copied, and their size.
func (s *Stride) Took(n, bytes int) {
	s.next = max(min(n*fullBytes/(bytes+1), max(8*n, s.Len()), BatchRows), 1)
}
