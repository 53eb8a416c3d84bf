package builtin

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
)

// A picker is given the elements of a call's first argument, and all their places. It returns those of the result.
type picker func(elements *vector.Vector, places []int32, c *kernel.Call) ([]int32, error)

func pickElements(pick picker) kernel.Kernel {
	return kernel.Once(func(*kernel.Call) kernel.Kernel {
		var elements vector.Vector
		var places []int32
		return kernel.Words(func(c *kernel.Call) (int64, error) {
			elements = c.Elements(0)
			places = append(places[:0], vector.Identity(elements.Len())...)
			picked, err := pick(&elements, places, c)
			if err != nil {
				return 0, err
			}
			return array.Store(&c.Out, &elements, unlessNull(c, picked, !c.IsNull(0)))
		})
	})
}

func slice(elements *vector.Vector, places []int32, c *kernel.Call) ([]int32, error) {
	n, first := int64(len(places)), array.LowerBound(elements)
	end := min(max(c.IntOr(2, n)+1-first, 0), n)
	return places[min(max(c.Int(1)-first, 0), end):end], nil
}

func reverseElements(_ *vector.Vector, places []int32, _ *kernel.Call) ([]int32, error) {
	slices.Reverse(places)
	return places, nil
}

func sortElements(elements *vector.Vector, places []int32, c *kernel.Call) ([]int32, error) {
	descending := c.IntOr(1, 0)
	key := vector.SortKey{Descending: descending != 0, NullsFirst: c.IntOr(2, descending) != 0}
	vector.NewOrder([]vector.SortKey{key}, kinds{elements.Kind}).Sort([]*vector.Vector{elements}, places)
	return places, nil
}

func trimElements(_ *vector.Vector, places []int32, c *kernel.Call) ([]int32, error) {
	n := int(c.Int(1))
	if n < 0 || n > len(places) {
		return nil, sqlerr.New(pgerrcode.ArraySubscriptError, "number of elements to trim must be between 0 and %d", len(places))
	}
	return places[:len(places)-n], nil
}

func removeElements(elements *vector.Vector, places []int32, c *kernel.Call) ([]int32, error) {
	return slices.DeleteFunc(places, func(i int32) bool { return isSought(elements, int(i), c) }), nil
}
