package wire

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamsql/streamsql/bench/process"
	"github.com/streamsql/streamsql/bench/result"
)

// Relations is how many tables there are while the catalog is read.
const Relations = 1000

// CatalogCases are what Catalog measures, in order.
var CatalogCases = []string{ListRelations, DescribeTable, SchemaColumns, TableColumns}

const (
	tableColumns = `id bigint PRIMARY KEY, name varchar(40) NOT NULL, note text, price numeric(12,2) DEFAULT 0, quantity int,
		weight float8, active bool, born date, seen timestamptz, extra jsonb`
	columnsEach = 10
	// jdbcDriver is where Debian's libpostgresql-jdbc-java has it.
	jdbcDriver = "/usr/share/java/postgresql.jar"
)

//go:embed Columns.java
var columnsProgram []byte

// Catalog returns the mean time of each of CatalogCases, on a connection that stays open.
func (t Target) Catalog(ctx context.Context) (figures []result.Figure, err error) {
	var create strings.Builder
	for i := range Relations {
		fmt.Fprintf(&create, "CREATE TABLE t%d (%s);", i, tableColumns)
	}
	if err := t.execute(ctx, create.String(), t.either("", "VACUUM ANALYZE")); err != nil {
		return nil, err
	}
	for _, measure := range []func() (float64, error){
		func() (float64, error) { return t.timePsql(ctx, `\d`, "t999") },
		func() (float64, error) { return t.timePsql(ctx, `\d t%d`, "PRIMARY KEY") },
		func() (float64, error) { return t.timeGetColumns(ctx, "%", Relations*columnsEach) },
		func() (float64, error) { return t.timeGetColumns(ctx, "t%d", columnsEach) },
	} {
		milliseconds, err := measure()
		if err != nil {
			return nil, err
		}
		figures = append(figures, result.Figure{Value: milliseconds, Unit: result.Milliseconds})
	}
	return figures, nil
}

// timePsql runs a command many times, with a number for any %d, and checks that each shows some text.
func (t Target) timePsql(ctx context.Context, command, shown string) (float64, error) {
	const times = 200
	words := []string{filepath.Join(filepath.Dir(t.Pgbench), "psql"), "-X", t.URL}
	for i := range times {
		words = append(words, "-c", strings.Replace(command, "%d", strconv.Itoa(i), 1))
	}
	var output bytes.Buffer
	cmd := process.Command(ctx, words...)
	cmd.Stdout = &output
	cost, err := process.Run(cmd)
	if n := strings.Count(output.String(), shown); err == nil && n != times {
		err = fmt.Errorf("%s showed %q %d times, not %d", command, shown, n, times)
	}
	return cost.Wall.Seconds() * 1000 / times, err
}

func (t Target) timeGetColumns(ctx context.Context, pattern string, rows int) (float64, error) {
	server, err := pgconn.ParseConfig(t.URL)
	if err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp("", "streamsql-bench-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	source := filepath.Join(dir, "Columns.java")
	if err := os.WriteFile(source, columnsProgram, 0o600); err != nil {
		return 0, err
	}
	var output bytes.Buffer
	url := fmt.Sprintf("jdbc:postgresql://%s:%d/%s", server.Host, server.Port, server.Database)
	cmd := process.Command(ctx, "java", "-cp", jdbcDriver, source, url, server.User, pattern, strconv.Itoa(rows))
	cmd.Stdout = &output
	if _, err := process.Run(cmd); err != nil {
		return 0, fmt.Errorf("this needs Debian's default-jdk-headless and libpostgresql-jdbc-java: %w", err)
	}
	return strconv.ParseFloat(strings.TrimSpace(output.String()), 64)
}
