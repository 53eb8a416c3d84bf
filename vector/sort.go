package vector

import (
	"cmp"
	"iter"
	"slices"
)

const (
	fewRows      = 24 // fewer are sorted by comparing them
	radixMinimum = 64 // fewer do not repay the counting passes
)

// Sort puts the given row numbers of columns in order. Rows that tie keep their order.
func (o Order) Sort(columns []*Vector, rows []int32) {
	s := sorter{columns: columns}
	if len(rows) < fewRows {
		s.compareAll(o, rows)
		return
	}
	s.items, s.spare = make([]abbreviated, len(rows)), make([]abbreviated, len(rows))
	s.sort(o, rows, 0)
}

// A sorter sorts by one key at a time, as integers, and then sorts each run of ties by the next.
type sorter struct {
	columns      []*Vector
	items, spare []abbreviated
	later        []int32
}

// sort orders rows, which start at the given offset of the whole.
func (s *sorter) sort(o Order, rows []int32, offset int) {
	if len(o.keys) == 0 || len(rows) < 2 {
		return
	}
	nulls := s.separateNulls(o.keys[0], rows)
	if o.keys[0].NullsFirst {
		s.sort(o.rest(), rows[:nulls], offset)
		s.sortValues(o, rows[nulls:], offset+nulls, 0)
	} else {
		values := len(rows) - nulls
		s.sortValues(o, rows[:values], offset, 0)
		s.sort(o.rest(), rows[values:], offset+values)
	}
}

func (s *sorter) compareAll(o Order, rows []int32) {
	slices.SortStableFunc(rows, func(i, j int32) int { return o.Compare(s.columns, int(i), s.columns, int(j)) })
}

// separateNulls moves the rows whose key is NULL to their end of rows, and counts them.
func (s *sorter) separateNulls(key SortKey, rows []int32) (nulls int) {
	column := s.columns[key.Column]
	if len(column.Nulls) == 0 {
		return 0
	}
	earlier, later := rows[:0], s.later[:0]
	for _, row := range rows {
		if column.IsNull(int(row)) == key.NullsFirst {
			earlier = append(earlier, row)
		} else {
			later = append(later, row)
		}
	}
	copy(rows[len(earlier):], later)
	s.later = later
	if key.NullsFirst {
		return len(earlier)
	}
	return len(later)
}

// sortValues orders rows whose first key is not NULL and, if it is text, agrees in its first skip bytes.
func (s *sorter) sortValues(o Order, rows []int32, offset, skip int) {
	if len(rows) < 2 {
		return
	}
	key, column := o.keys[0], s.columns[o.keys[0].Column]
	items := s.items[offset : offset+len(rows)]
	skip, exact := abbreviateAll(items, key, column, rows, skip)
	sortAbbreviated(items, s.spare[:len(items)])
	for i, item := range items {
		rows[i] = item.row
	}
	for first, end := range runs(items) {
		switch tied := rows[first:end]; {
		case column.Kind.OrderedByBytes() && key.hasMoreText(items[first].short):
			s.sortValues(o, tied, offset+first, skip+textDigest)
		case exact || areIdentical(column, tied):
			s.sort(o.rest(), tied, offset+first)
		default:
			s.compareAll(o, tied)
		}
	}
}

// runs yields the bounds of each run of items that tie. Those may then be overwritten.
func runs(items []abbreviated) iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		for first, end := 0, 0; first < len(items); first = end {
			for end < len(items) && items[end].short == items[first].short {
				end++
			}
			if end-first > 1 && !yield(first, end) {
				return
			}
		}
	}
}

func areIdentical(column *Vector, rows []int32) bool {
	return !slices.ContainsFunc(rows, func(row int32) bool { return !Identical(column, int(rows[0]), column, int(row)) })
}

// sortAbbreviated is a stable radix sort that skips the bytes in which no items differ.
func sortAbbreviated(items, spare []abbreviated) {
	byShort := func(a, b abbreviated) int { return cmp.Compare(a.short, b.short) }
	if len(items) < radixMinimum || slices.IsSortedFunc(items, byShort) {
		insertEach(items)
		return
	}
	var varying uint64
	for _, item := range items {
		varying |= item.short ^ items[0].short
	}
	from, to := items, spare
	for shift := 0; shift < 64; shift += 8 {
		if byte(varying>>shift) != 0 {
			distribute(from, to, shift)
			from, to = to, from
		}
	}
	copy(items, from)
}

func insertEach(items []abbreviated) {
	for i, item := range items {
		for ; i > 0 && items[i-1].short > item.short; i-- {
			items[i] = items[i-1]
		}
		items[i] = item
	}
}

func distribute(from, to []abbreviated, shift int) {
	var next [256]int
	for _, item := range from {
		next[byte(item.short>>shift)]++
	}
	total := 0
	for digit, count := range next {
		next[digit], total = total, total+count
	}
	for _, item := range from {
		digit := byte(item.short >> shift)
		to[next[digit]] = item
		next[digit]++
	}
}
