//go:build long

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A log is rotated in both ways, and written in parts that end inside a record, while the server is up and down.
func TestFilesSurviveKills(t *testing.T) {
	const rowsPerStep, stepsPerFile = 20, 25
	const columns = "(n int, ts timestamp, WATERMARK FOR ts AS ts) WITH (connector = 'file', follow = true, "
	files := t.TempDir()
	log := filepath.Join(files, "app.log")
	write := func(text string) {
		f, err := os.OpenFile(log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		must(t, err)
		_, err = f.WriteString(text)
		must(t, err)
		must(t, f.Close())
	}
	rotate := func(number int) {
		rotated := fmt.Sprint(log, ".", number)
		if number%2 == 0 {
			must(t, os.Rename(log, rotated))
			return
		}
		text, err := os.ReadFile(log)
		must(t, err)
		must(t, os.WriteFile(rotated, text, 0o600))
		must(t, os.Truncate(log, 0))
	}
	u, steps := trial{
		flags: []string{"--files", files},
		setup: strings.Join([]string{
			"CREATE STREAM direct " + columns + "path = 'app.log*')",
			"CREATE STREAM stored " + columns + "path = 'app.log*', retention = '9999 days')",
			"CREATE MATERIALIZED VIEW of_direct AS SELECT window_start, count(*), first(n) FROM TUMBLE(direct, ts, INTERVAL '100 seconds') GROUP BY window_start",
			"CREATE SINK a WITH (connector = 'file', path = 'a.parquet', partition_by = 'third') AS SELECT n, n % 3 AS third FROM direct",
			"CREATE SINK b WITH (connector = 'file', path = 'b', compression = 'gzip') AS SELECT n FROM stored",
			"CREATE STREAM again (n int) WITH (connector = 'file', follow = true, path = 'a.parquet/*', retention = '1 day')",
		}, ";"),
		step: func(step int) {
			var lines string
			if step%stepsPerFile == 0 {
				if lines = "n,ts\n"; step > 0 {
					rotate(step / stepsPerFile)
				}
			}
			for n := step * rowsPerStep; n < (step+1)*rowsPerStep; n++ {
				lines += fmt.Sprintf("%d,%s\n", n, timestamp(n))
			}
			write(lines[:len(lines)/3])
			write(lines[len(lines)/3:])
		},
		interrupt: func(func()) {},
		shown:     "TABLE of_direct",
	}.survive(t)

	u.run("FLUSH") // which has "again" read what the first one showed
	for _, relation := range []string{"direct", "stored", "'a.parquet/*'", "'b'", "again"} {
		u.expect("SELECT count(*), count(DISTINCT n) FROM "+relation, fmt.Sprint(steps*rowsPerStep, steps*rowsPerStep))
	}
	u.expect("SELECT first FROM of_direct WHERE first > 0 EXCEPT SELECT first + 100 FROM of_direct", "")
	u.expect("SELECT count, count(*) FROM of_direct GROUP BY 1", fmt.Sprint(100, (steps*rowsPerStep-1)/100))
}
