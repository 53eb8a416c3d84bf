// Package ceiling bounds what is built in one piece, and so can neither spill nor be measured as it grows:
// a value, a batch's column of computed values, a message, a statement's tree.
//
// Like the garbage collector's limit, it belongs to the process. Until it is Set there is none.
package ceiling

import (
	"math"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

var most atomic.Int64

// Set gives the bytes that one piece may have.
func Set(bytes int64) { most.Store(bytes) }

// Bytes returns them.
func Bytes() int {
	if bytes := most.Load(); bytes > 0 {
		return int(bytes)
	}
	return math.MaxInt
}

// Check refuses a piece that is too large with 53200.
func Check(what string, bytes int) error {
	if bytes <= Bytes() {
		return nil
	}
	return errPast(what, bytes, Bytes())
}

func errPast(what string, bytes, allowed int) error {
	return sqlerr.New(pgerrcode.OutOfMemory, "out of memory").
		WithDetail("%s needs %s or more at once, and the memory budget allows %s.", what, humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(allowed))).
		WithHint("Raise --memory.")
}

// Enforce is Check for computed values. It panics, for sqlerr.Recover, because an error that is returned would count
// as its row's. A view stores those, and must find them again under any budget.
func Enforce(bytes int) {
	if bytes > Bytes() {
		panic(errPast("A value, or a batch of them,", bytes, Bytes()))
	}
}

// EnforceSum is Enforce for several pieces that are alive together.
func EnforceSum(what string, bytes int) {
	const pieces = 3
	if bytes/pieces > Bytes() {
		panic(errPast(what, bytes, pieces*Bytes()))
	}
}

// EnforcePattern is Enforce for what a pattern or template of so many parts is compiled to, and returns its size.
func EnforcePattern(parts int) (bytes int) {
	const partBytes = 64
	if bytes = parts * partBytes; bytes > Bytes() {
		panic(errPast("A pattern of this size", bytes, Bytes()))
	}
	return bytes
}
