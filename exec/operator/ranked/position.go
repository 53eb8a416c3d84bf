package ranked

import "sort"

// Size returns how many rows a partition had when the epoch began, and has now.
func (r *Rows) Size(partition int32) (was, now int64) {
	return r.roots.at(partition).Was, r.roots.at(partition).Count
}

// A Visitor is given an entry, and its first position when the epoch began and now.
// It returns whether it wants the entry's children, if there are any.
type Visitor func(e *Entry, was, now int64) bool

// Walk visits a partition's entries in order, those of rows that were retracted in this epoch too.
func (r *Rows) Walk(partition int32, visit Visitor) {
	if root := r.roots.at(partition); root.ID != 0 && visit(root, 0, 0) && !root.IsRow() {
		r.walkChildren(root, 0, 0, visit)
	}
}

func (r *Rows) walkChildren(e *Entry, was, now int64, visit Visitor) {
	children := r.arena.children(e)
	for i := range children {
		child := &children[i]
		if visit(child, was, now) && !child.IsRow() {
			r.walkChildren(child, was, now, visit)
		}
		was, now = was+child.Was, now+child.Count
	}
}

// A Span is the positions from Start to before End. It is empty if End is not greater.
type Span struct{ Start, End int64 }

// Len is the number of positions.
func (s Span) Len() int64 { return max(s.End-s.Start, 0) }

// Overlap returns those of the n positions from start that are in s.
func (s Span) Overlap(start, n int64) Span { return Span{max(s.Start, start), min(s.End, start+n)} }

// List appends the row at each position of a span: as it is now or, if past, as it was when the epoch began.
func (r *Rows) List(ids []ID, partition int32, span Span, past bool) []ID {
	r.Walk(partition, func(e *Entry, was, now int64) bool {
		copies := span.Overlap(now, e.Count).Len()
		if past {
			copies = span.Overlap(was, e.Was).Len()
		}
		for ; e.IsRow() && copies > 0; copies-- {
			ids = append(ids, e.ID)
		}
		return copies > 0
	})
	return ids
}

// At returns the row at a position, which must exist.
func (r *Rows) At(partition int32, position int64) ID {
	e := r.roots.at(partition)
	for !e.IsRow() {
		children := r.arena.children(e)
		for ; position >= children[0].Count; children = children[1:] {
			position -= children[0].Count
		}
		e = &children[0]
	}
	return e.ID
}

// Search returns the position of the first row that has reached some point in the order, or else the partition's size.
func (r *Rows) Search(partition int32, reached func(ID) bool) (position int64) {
	for entries := r.roots.run(partition, 1); ; {
		i := sort.Search(len(entries), func(i int) bool { return reached(entries[i].ID) })
		for before := range i {
			position += entries[before].Count
		}
		if i == len(entries) || entries[i].IsRow() {
			return position
		}
		entries = r.arena.children(&entries[i])
	}
}

// Peers returns the rows that tie, in the keys, with the one at a position.
func (r *Rows) Peers(partition int32, position int64) Span {
	row := r.At(partition, position)
	return Span{
		r.Search(partition, func(id ID) bool { return r.comparePeers(id, row) >= 0 }),
		r.Search(partition, func(id ID) bool { return r.comparePeers(id, row) > 0 }),
	}
}

func (r *Rows) comparePeers(x, y ID) int {
	a, i := r.Locate(x)
	b, j := r.Locate(y)
	return r.peers.Compare(a, i, b, j)
}
