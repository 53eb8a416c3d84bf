package vector

import (
	"cmp"
	"slices"
)

const (
	fewRows      = 24  // fewer are sorted by comparing them
	radixMinimum = 192 // fewer do not repay the counting passes
)

// Sort puts the given row numbers of columns in order. Rows that tie keep their order.
func (o Order) Sort(columns []*Vector, rows []int32) {
	s := sorter{columns: columns}
	if len(rows) >= fewRows {
		s.items, s.spare = make([]abbreviated, len(rows)), make([]abbreviated, len(rows))
	}
	s.sort(o, rows, 0)
}

type abbreviated struct {
	short uint64
	row   int32
}

// A sorter sorts by one key at a time, as integers, and then sorts each run of ties by the next.
type sorter struct {
	columns      []*Vector
	items, spare []abbreviated
}

// sort orders rows, which start at the given offset of the whole.
func (s *sorter) sort(o Order, rows []int32, offset int) {
	switch {
	case len(o.keys) == 0 || len(rows) < 2:
	case len(rows) < fewRows:
		s.compareAll(o, rows)
	default:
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
	var later []int32
	earlier := rows[:0]
	for _, row := range rows {
		if column.IsNull(int(row)) == key.NullsFirst {
			earlier = append(earlier, row)
		} else {
			later = append(later, row)
		}
	}
	copy(rows[len(earlier):], later)
	if key.NullsFirst {
		return len(earlier)
	}
	return len(later)
}

// sortValues orders rows whose first key is not NULL and, if it is text, agrees in its first skip bytes.
func (s *sorter) sortValues(o Order, rows []int32, offset, skip int) {
	key, column := o.keys[0], s.columns[o.keys[0].Column]
	items := s.items[offset : offset+len(rows)]
	for i, row := range rows {
		items[i] = abbreviated{key.abbreviateFrom(column, int(row), skip), row}
	}
	sortAbbreviated(items, s.spare[:len(items)])
	for i, item := range items {
		rows[i] = item.row
	}
	for first, end := 0, 0; first < len(items); first = end {
		for end < len(items) && items[end].short == items[first].short {
			end++
		}
		if end-first > 1 {
			s.sortTies(o, rows[first:end], offset+first, skip+8)
		}
	}
}

// sortTies orders rows whose first key has one abbreviation.
func (s *sorter) sortTies(o Order, rows []int32, offset, skip int) {
	const longestPrefix = 256
	column := s.columns[o.keys[0].Column]
	differs := func(row int32) bool { return !Identical(column, int(rows[0]), column, int(row)) }
	switch {
	case !column.Kind.UsesData() || !slices.ContainsFunc(rows, differs):
		s.sort(o.rest(), rows, offset)
	case column.Kind.OrderedByBytes() && len(rows) >= fewRows && skip < longestPrefix:
		s.sortValues(o, rows, offset, skip)
	default:
		s.compareAll(o, rows)
	}
}

// sortAbbreviated is a stable radix sort that skips the bytes in which no items differ.
func sortAbbreviated(items, spare []abbreviated) {
	byShort := func(a, b abbreviated) int { return cmp.Compare(a.short, b.short) }
	if len(items) < radixMinimum || slices.IsSortedFunc(items, byShort) {
		slices.SortStableFunc(items, byShort)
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
