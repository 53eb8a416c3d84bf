package builtin

import (
	"sort"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
)

func defineArraySearches(s *kernel.Set) {
	const testing, seeking = kernel.Safe | kernel.Compares, kernel.SeesNulls | kernel.Compares
	s.Define("@>(anyarray, anyarray) bool", "Whether the first array has every element of the second.", testing, hasElements(0, 1, true))
	s.Define("<@(anyarray, anyarray) bool", "Whether the second array has every element of the first.", testing, hasElements(1, 0, true))
	s.Define("&&(anyarray, anyarray) bool", "Whether the arrays have an element in common.", testing, hasElements(0, 1, false))
	s.Define("array_position(anycompatiblearray, anycompatible, int4?) int4", "The first subscript, from a given one on, of a value or of NULL.",
		seeking, kernel.Words(firstPosition))
	s.Define("array_positions(anycompatiblearray, anycompatible) _int4", "Every subscript of a value or of NULL.", seeking, kernel.Arrays(allPositions))
	s.Define("array_remove(anycompatiblearray, anycompatible) anycompatiblearray", "Drops the elements that equal a value, or are NULL as it is.",
		seeking, pickElements(removeElements))
	s.Define("array_replace(anycompatiblearray, anycompatible, anycompatible) anycompatiblearray",
		"Replaces each occurrence of the second argument with the third.", seeking, kernel.Arrays(replaceElements))
	s.Define("width_bucket(anycompatible, anycompatiblearray) int4", "How many of the ascending thresholds the value has reached.",
		kernel.Compares, kernel.Words(thresholdsReached))
}

// hasElements tests whether one argument has all, or any, of another's elements. NULLs match nothing.
func hasElements(holderArg, soughtArg int, all bool) kernel.Kernel {
	return kernel.Once(func(*kernel.Call) kernel.Kernel {
		var holder, sought vector.Vector
		var found []int64
		return kernel.Bools(func(c *kernel.Call) bool {
			holder, sought = c.Elements(holderArg), c.Elements(soughtArg)
			found = append(found[:0], make([]int64, sought.Len())...)
			markMembers(found, &holder, &sought)
			for i, word := range found {
				if has := word != 0 && !sought.IsNull(i); has != all {
					return has
				}
			}
			return all
		})
	})
}

// markMembers sets found for each row of sought that holder has.
func markMembers(found []int64, holder, sought *vector.Vector) {
	const maxScanned = 32
	if min(holder.Len(), sought.Len()) > maxScanned {
		newValueSet(holder).mark(found, sought)
		return
	}
	for i := range found {
		for j := 0; j < holder.Len() && found[i] == 0; j++ {
			found[i] = vector.BoolWord(vector.Equal(holder, j, sought, i))
		}
	}
}

// isSought reports whether an element is not distinct from the call's second argument.
func isSought(elements *vector.Vector, i int, c *kernel.Call) bool {
	return vector.Equal(elements, i, c.Args[1], c.Row)
}

func firstPosition(c *kernel.Call) (int64, error) {
	elements := c.Elements(0)
	if c.Has(2) && c.IsNull(2) && elements.Len() > 0 && (!c.IsNull(1) || elements.Nulls.Any()) {
		return 0, sqlerr.New(pgerrcode.NullValueNotAllowedDataException, "initial position must not be null")
	}
	first := array.LowerBound(&elements)
	for i := int(max(c.IntOr(2, first)-first, 0)); i < elements.Len(); i++ {
		if isSought(&elements, i, c) {
			return first + int64(i), nil
		}
	}
	c.SetNull()
	return 0, nil
}

func allPositions(dst *vector.Vector, c *kernel.Call) error {
	elements := unlessNull(c, c.Elements(0), !c.IsNull(0))
	for i := range elements.Len() {
		if isSought(&elements, i, c) {
			dst.AppendWord(array.LowerBound(&elements) + int64(i))
		}
	}
	return nil
}

func replaceElements(dst *vector.Vector, c *kernel.Call) error {
	elements := unlessNull(c, c.Elements(0), !c.IsNull(0))
	for i := range elements.Len() {
		if isSought(&elements, i, c) {
			dst.AppendRow(c.Args[2], c.Row)
		} else {
			dst.AppendRow(&elements, i)
		}
		if vector.IsTooLong(len(dst.Data)) {
			return kernel.ErrTooLong
		}
	}
	return nil
}

func thresholdsReached(c *kernel.Call) (int64, error) {
	thresholds := c.Elements(1)
	if thresholds.Nulls.Any() {
		return 0, sqlerr.New(pgerrcode.NullValueNotAllowedDataException, "thresholds array must not contain NULLs")
	}
	return int64(sort.Search(thresholds.Len(), func(i int) bool { return vector.Compare(&thresholds, i, c.Args[0], c.Row) > 0 })), nil
}
