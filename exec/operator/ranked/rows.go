// Package ranked keeps weighted rows in order within partitions, and knows each one's position both now
// and when the epoch began. Top-N and window functions work out their changes from the two.
//
// Each partition is a B+tree whose entries carry counts. All trees share one arena with no pointers to
// scan, and a partition of one row is just its entry. Nodes are freed when empty and never merged, so a
// tree's height is logarithmic in the rows that were ever added to it.
//
// Positions count from zero, and a row takes one for each of its copies. They mean nothing while a count is
// negative, as it may be inside an epoch.
package ranked

import (
	"cmp"

	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/vector"
)

// Rows is the rows of all partitions.
type Rows struct {
	store
	arena   arena
	unsaved unsaved
	order   Order
	peers   vector.Order

	table    *keytable.Table
	roots    paged[Entry] // by the partition's number in the table
	occupied int          // partitions that had rows when the epoch began
	distinct int          // rows, likewise

	touched   []int32
	isTouched vector.Bitmap
	retired   []ID // left the trees in this epoch, after being in an earlier one

	partitions []int32
	shorts     []uint64
}

// New returns no rows. They will be partitioned by their first columns, and in the Order of keys.
// If durable, it tracks what Save must write.
func New(kinds []vector.Kind, partition int, keys []vector.SortKey, durable bool) *Rows {
	return &Rows{
		store: newStore(kinds), unsaved: unsaved{tracked: durable}, table: keytable.New(kinds[:partition]),
		order: NewOrder(kinds, partition, keys), peers: vector.NewOrder(keys, kinds),
	}
}

// Add applies changes of any weight.
func (r *Rows) Add(b *vector.Batch) {
	r.begin(b)
	for row, partition := range r.partitions {
		if weight := b.Weight(row); weight != 0 {
			r.insert(partition, &Entry{short: r.shorts[row], Count: weight, ID: r.admit(row)})
		}
	}
	r.close()
}

func (r *Rows) begin(b *vector.Batch) {
	r.compact()
	r.open(b)
	r.partitions = r.table.Insert(b.Columns[:len(r.table.Keys.Columns)], b.Len, r.partitions)
	r.roots.cover(r.table.Len())
	r.shorts = r.order.abbreviate(b, r.shorts)
}

// touch must precede any change to a partition.
func (r *Rows) touch(partition int32) {
	if !r.isTouched.Has(int(partition)) {
		r.isTouched.Add(int(partition))
		r.touched = append(r.touched, partition)
		r.occupied -= int(vector.BoolWord(r.roots.at(partition).ID != 0))
	}
}

func (r *Rows) insert(partition int32, row *Entry) {
	r.touch(partition)
	root := r.roots.at(partition)
	if root.ID == 0 {
		*root = *row
		return
	}
	if root.IsRow() {
		*root = r.arena.subtree(*root)
	}
	if r.insertUnder(root, row); root.size == fanOut {
		later := r.arena.split(root)
		*root = r.arena.subtree(*root, later)
	}
}

func (r *Rows) insertUnder(e, row *Entry) {
	e.Count, e.dirty = e.Count+row.Count, true
	children := r.arena.children(e)
	i, found := r.find(children, row)
	switch {
	case !children[0].IsRow():
		i = min(i, len(children)-1)
		if r.insertUnder(&children[i], row); children[i].size == fanOut {
			later := r.arena.split(&children[i])
			r.arena.insertChild(e, i+1, &later)
		}
	case found:
		children[i].Count += row.Count
		r.release(row.ID)
	default:
		r.arena.insertChild(e, i, row)
	}
	r.arena.noteGreatest(e)
}

// find returns the first entry that is not before row, and whether it is identical.
func (r *Rows) find(entries []Entry, row *Entry) (at int, found bool) {
	for at < len(entries) && entries[at].short < row.short {
		at++ // a scan is predicted and prefetched, as a binary search is not
	}
	for end := len(entries); at < end && entries[at].short == row.short; {
		middle := (at + end) / 2
		switch order := r.compare(&entries[middle], row); {
		case order < 0:
			at = middle + 1
		case order > 0:
			end = middle
		default:
			return middle, true
		}
	}
	return at, false
}

func (r *Rows) compare(x, y *Entry) int {
	if x.short != y.short {
		return cmp.Compare(x.short, y.short)
	}
	a, i := r.Locate(x.ID)
	b, j := r.Locate(y.ID)
	return r.order.Compare(a, i, b, j)
}

// Touched lists the partitions that have changed in this epoch.
func (r *Rows) Touched() []int32 { return r.touched }

// Settle ends the epoch: counts become what they were, and rows with none are forgotten.
// If that renumbers the partitions, it returns the old number of each.
func (r *Rows) Settle() (kept []int32) {
	for _, partition := range r.touched {
		root := r.roots.at(partition)
		r.settle(root)
		r.arena.collapse(root)
		r.isTouched.Remove(int(partition))
		r.occupied += int(vector.BoolWord(root.ID != 0))
	}
	for _, id := range r.retired {
		if !r.unsaved.holdBack(id) {
			r.release(id)
		}
	}
	r.touched, r.retired = r.touched[:0], r.retired[:0]
	r.compact()
	if r.table.Len() <= 2*r.occupied+vector.BatchRows {
		return nil
	}
	return r.dropEmptyPartitions()
}

func (r *Rows) settle(e *Entry) {
	switch {
	case e.IsRow() && e.Count == 0 && e.ID != 0:
		r.retire(e)
		*e = Entry{}
	case e.IsRow() && e.Count != e.Was:
		r.distinct += int(vector.BoolWord(e.Was == 0))
		r.unsaved.add(e.ID, e.Count-e.Was)
	case e.dirty:
		children, size := r.arena.children(e), 0
		for i := range children {
			if child := &children[i]; child.Changed() || child.Count == 0 {
				r.settle(child)
			}
			if children[i].ID != 0 {
				children[size] = children[i]
				size++
			}
		}
		r.arena.truncate(e, size)
	}
	e.Was, e.dirty = e.Count, false
}

// retire forgets a row that has left its tree. One from an earlier epoch can be read until this one is settled.
func (r *Rows) retire(row *Entry) {
	if row.Was == 0 {
		r.release(row.ID)
		return
	}
	r.distinct--
	r.unsaved.add(row.ID, -row.Was)
	r.retired = append(r.retired, row.ID)
}

func (r *Rows) dropEmptyPartitions() []int32 {
	kept := make([]int32, 0, r.occupied)
	var roots paged[Entry]
	roots.cover(r.occupied)
	for partition := range int32(r.table.Len()) {
		if root := r.roots.at(partition); root.ID != 0 {
			*roots.at(int32(len(kept))) = *root
			kept = append(kept, partition)
		}
	}
	r.table.Retain(kept)
	r.roots = roots
	return kept
}
