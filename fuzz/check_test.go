package fuzz

import (
	"testing"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// notInternal accepts success, and any error that is the input's fault.
func notInternal(t *testing.T, err error) {
	t.Helper()
	if err != nil && sqlerr.From(err).Code == pgerrcode.InternalError {
		t.Fatal(err)
	}
}
