package sqllogictest_test

import (
	"testing"

	"github.com/streamsql/streamsql/sqllogictest"
)

func TestViewMode(t *testing.T) {
	const path = "testdata/classic.test"
	for seed := range uint64(5) {
		views := &sqllogictest.ViewMode{Seed: seed, Fraction: 1}
		expectFailures(t, path, run(t, path, startServer(t), sqllogictest.Options{Views: views}))
	}
}
