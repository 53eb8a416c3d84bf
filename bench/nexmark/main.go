// Command nexmark runs Nexmark queries on a server of their own each, and prints their time, memory and state.
//
//	go run ./bench/nexmark-data -events 5000000 -seed 1 -out DATA
//	go run ./bench/nexmark -binary ./streamsql -data DATA q5 q11
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/streamsql/streamsql/sqllogictest"
)

//go:embed queries
var queries embed.FS

func main() {
	binary := flag.String("binary", "streamsql", "the program to measure")
	data := flag.String("data", "", "the output of nexmark-data")
	flag.Parse()
	fmt.Println("query\tseconds\tpeak_mb\tpeak_state_rows")
	for _, name := range flag.Args() {
		if err := measure(context.Background(), *binary, *data, name); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func measure(ctx context.Context, binary, data, name string) error {
	schema, schemaErr := queries.ReadFile("queries/schema.sql")
	query, queryErr := queries.ReadFile("queries/" + name + ".sql")
	dir, dirErr := os.MkdirTemp("", "nexmark-")
	if err := errors.Join(schemaErr, queryErr, dirErr); err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server, err := sqllogictest.StartProcess(binary, dir, "--files", data, "--workers", "2")
	if err != nil {
		return err
	}
	defer server.Kill()
	if err := execute(ctx, server, strings.NewReplacer("$data/", "", "$format", "csv").Replace(string(schema))); err != nil {
		return err
	}
	began, done := time.Now(), make(chan error, 1)
	go func() {
		done <- execute(ctx, server, "CREATE SINK result WITH (connector = 'blackhole') AS\n"+string(query))
	}()
	stateRows, err := peakState(ctx, server, done)
	seconds := time.Since(began).Seconds()
	if err = errors.Join(err, server.Stop()); err == nil {
		fmt.Printf("%s\t%.2f\t%d\t%d\n", name, seconds, server.PeakMemory()>>20, stateRows)
	}
	return err
}

func execute(ctx context.Context, server sqllogictest.Server, sql string) error {
	conn, err := pgx.Connect(ctx, server.URL())
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}

// peakState samples the rows that operators keep, until done. The figure changes at the end of each epoch.
func peakState(ctx context.Context, server sqllogictest.Server, done <-chan error) (peak int64, err error) {
	conn, err := pgx.Connect(ctx, server.URL())
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	for ticks := time.Tick(10 * time.Millisecond); ; {
		select {
		case err := <-done:
			return peak, err
		case <-ticks:
		}
		var rows int64
		if err := conn.QueryRow(ctx, "SELECT coalesce(max(state_rows), 0) FROM streamsql.views").Scan(&rows); err != nil {
			return 0, err
		}
		peak = max(peak, rows)
	}
}
