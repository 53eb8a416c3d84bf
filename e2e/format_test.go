package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/streamsql/streamsql/sqllogictest"
)

var recordFormat = flag.String("record", "", "write testdata/format/`version` with this release")

// writeRound changes every input of testdata/format/definitions.sql.
func writeRound(t *testing.T, server sqllogictest.Server, round int) {
	conn := connect(t, server)
	query(t, conn, fmt.Sprintf(`INSERT INTO t (k, v) VALUES ('k0', %[1]d), ('k1', 10 - %[1]d); DELETE FROM t WHERE id = %[1]d`, round))
	query(t, conn, fmt.Sprintf(`INSERT INTO s SELECT 'k' || i %% 2, i, i / 3.0, i / 7.0, to_jsonb(i), timestamp '2024-01-01' + i * INTERVAL '1.5 seconds'
		FROM generate_series(5 * %[1]d, 5 * %[1]d + 4) i`, round))
	query(t, conn, "INSERT INTO tick VALUES (1)")
}

// withHistory returns a server that has one round in its checkpoints, and another only in its journal.
func withHistory(t *testing.T, dir string) *sqllogictest.Process {
	definitions, err := os.ReadFile("testdata/format/definitions.sql")
	must(t, err)
	server := startServer(t, dir)
	query(t, connect(t, server), string(definitions))
	writeRound(t, server, 0)
	query(t, connect(t, server), "FLUSH")
	must(t, server.Stop())
	server = startServer(t, dir, "--checkpoint-interval", "1h")
	writeRound(t, server, 1)
	return server
}

func viewsAfterLastRound(t *testing.T, server sqllogictest.Server) map[string][]string {
	writeRound(t, server, 2)
	conn, views := connect(t, server), map[string][]string{}
	query(t, conn, "FLUSH STREAM s")
	for _, name := range query(t, conn, "SELECT matviewname FROM pg_matviews") {
		views[name] = slices.Sorted(slices.Values(query(t, conn, "SELECT * FROM "+name)))
	}
	views["the catalog"] = query(t, conn, `SELECT has_table_privilege('analyst', 'groups', 'SELECT'), has_table_privilege('analyst', 't', 'SELECT'),
		pg_has_role('analyst', 'readers', 'MEMBER'), obj_description('t'::regclass, 'pg_class'), viewowner FROM pg_views WHERE viewname = 'doubled'`)
	return views
}

func TestStoredDirectoriesGoOn(t *testing.T) {
	if *recordFormat != "" {
		withHistory(t, filepath.Join("testdata/format", *recordFormat)).Kill()
	}
	want := viewsAfterLastRound(t, withHistory(t, t.TempDir()))
	versions, err := filepath.Glob("testdata/format/[0-9]*")
	if must(t, err); len(versions) == 0 || len(want) == 0 {
		t.Fatalf("%d directories and %d views to compare", len(versions), len(want))
	}
	for _, version := range versions {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(version)))
		got := viewsAfterLastRound(t, startServer(t, dir, "--workers", "3"))
		for name, rows := range want {
			if len(rows) == 0 || !slices.Equal(got[name], rows) {
				t.Errorf("%s: view %s has %q, and from a new directory %q", version, name, got[name], rows)
			}
		}
	}
}
