//go:build long

package e2e

import (
	"flag"
	"testing"
)

var killsUnderSubscribers = flag.Int("kills", 30, "how many times TestKilledUnderSubscribers kills the server")

func TestKilledUnderSubscribers(t *testing.T) {
	killDuringWrites(t, *killsUnderSubscribers, "a", "c", "a_totals", "b_hop", "c_session")
}

func TestSuitesKilledAfterEachStatement(t *testing.T) { runSuites(t, "killed", "2", true) }
