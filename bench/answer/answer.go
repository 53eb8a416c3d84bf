// Package answer compares two engines' results.
package answer

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// tolerance allows for floats that are summed in another order, and for quotients that one engine gives as numerics.
const tolerance = 1e-11

// Rows is a result, sorted as text. For rows to line up, columns that identify a row must come before inexact ones.
type Rows [][]string

// Read reads CSV, and drops its header.
func Read(r io.Reader) (Rows, error) {
	rows, err := csv.NewReader(r).ReadAll()
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	rows = rows[1:]
	slices.SortFunc(rows, slices.Compare)
	return rows, nil
}

// Compare describes the first difference, if there is one.
func Compare(got, want Rows) error {
	if len(got) != len(want) {
		return fmt.Errorf("got %d rows, want %d", len(got), len(want))
	}
	for i := range got {
		if !slices.EqualFunc(got[i], want[i], sameValue) {
			return fmt.Errorf("got the row %q, want %q", got[i], want[i])
		}
	}
	return nil
}

func sameValue(a, b string) bool {
	if a == b {
		return true
	}
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && strings.Contains(a+b, ".") && math.Abs(x-y) <= tolerance*math.Abs(y)
}
