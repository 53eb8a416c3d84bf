package ranked

import "slices"

const (
	pageBits = 9
	pageSize = 1 << pageBits
)

// A paged is an array that grows without copying or moving its elements. They start as zero.
type paged[T any] []*[pageSize]T

// cover makes room for n elements.
func (p *paged[T]) cover(n int) {
	for len(*p)*pageSize < n {
		*p = append(*p, new([pageSize]T))
	}
}

func (p paged[T]) at(i int32) *T { return &p[i>>pageBits][i&(pageSize-1)] }

// run returns n elements from i, which are all in one page.
func (p paged[T]) run(i int32, n int) []T { return p[i>>pageBits][i&(pageSize-1):][:n] }

// extended lengthens s to n with zeros. It doubles, because append's 25% steps copy a large slice many times.
func extended[T any](s []T, n int) []T {
	if n > cap(s) {
		s = slices.Grow(s, max(n-len(s), len(s)))
	}
	clear(s[len(s):n])
	return s[:n]
}
