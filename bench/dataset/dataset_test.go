package dataset

import (
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"testing"
)

func read(t *testing.T, kind Kind, format Format, size int, table string) []byte {
	t.Helper()
	set, err := kind.Make(t.TempDir(), format, size, 1)
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(set.File(table, 0))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// Figures are comparable only while a seed keeps its meaning.
func TestNexmarkKeepsItsBytes(t *testing.T) {
	for table, want := range map[string]string{"person": "b37a55a61d6a5c57", "auction": "409e0a69c7c78917", "bid": "7769dba6d7bec21d"} {
		if got := fmt.Sprintf("%.8x", sha256.Sum256(read(t, Nexmark, CSV, 5000, table))); got != want {
			t.Errorf("%s hashes to %s, want %s", table, got, want)
		}
	}
}

func TestTripsAreTheSameInBothFormats(t *testing.T) {
	const size = 500
	rows, err := csv.NewReader(bytes.NewReader(read(t, Trips, CSV, size, "trips"))).ReadAll()
	if err != nil || len(rows) != 1+size {
		t.Fatalf("got %d lines, %v", len(rows), err)
	}
	lines := json.NewDecoder(bytes.NewReader(read(t, Trips, JSON, size, "trips")))
	lines.UseNumber()
	for _, row := range rows[1:] {
		var object map[string]any
		if err := lines.Decode(&object); err != nil {
			t.Fatal(err)
		}
		for i, column := range rows[0] {
			if value := object[column]; (value == nil) != (row[i] == "") || value != nil && fmt.Sprint(value) != row[i] {
				t.Fatalf("%s is %q in CSV and %v in JSON", column, row[i], value)
			}
		}
	}
}
