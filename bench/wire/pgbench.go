package wire

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/streamsql/streamsql/bench/process"
	"github.com/streamsql/streamsql/bench/result"
)

const (
	insertScript = `\set auction random(1, 100000)
\set bidder random(1, 100000)
\set price random(1, 1000000)
INSERT INTO events VALUES (:auction, :bidder, :price, 'mobile', localtimestamp)`

	literalRows = 1000
	readKeys    = 100_000
	readClients = 4
)

// Insert measures durable one-row inserts from so many clients.
func (t Target) Insert(ctx context.Context, clients int) (result.Figure, error) {
	return t.pgbench(ctx, "prepared", clients, insertScript, t.createEvents())
}

// InsertValues measures one client's inserts of 1,000 literal rows, in one of pgbench's protocols.
func (t Target) InsertValues(ctx context.Context, protocol string) (result.Figure, error) {
	rows := make([]string, literalRows)
	for i := range rows {
		rows[i] = fmt.Sprintf("(%d, %d, %d, 'channel-%d', '2025-01-01 08:00:00.%03d')", 1000+i%97, 5000+i, 100+i*7919, i%50, i)
	}
	return t.pgbench(ctx, protocol, 1, "INSERT INTO events VALUES "+strings.Join(rows, ", "), t.createEvents())
}

// ReadByKey measures reads of one row from "accounts", a table, or "balances", a materialized view.
func (t Target) ReadByKey(ctx context.Context, relation string) (result.Figure, error) {
	script := fmt.Sprintf("\\set id random(1, %d)\nSELECT * FROM %s WHERE id = :id", readKeys, relation)
	return t.pgbench(ctx, "prepared", readClients, script,
		"CREATE TABLE accounts (id bigint PRIMARY KEY, owner text, balance bigint)",
		fmt.Sprintf("INSERT INTO accounts SELECT n, 'owner ' || n, n %% 1000 FROM generate_series(1, %d) n", readKeys),
		"CREATE MATERIALIZED VIEW balances AS SELECT id, count(*) AS entries, sum(balance) AS balance FROM accounts GROUP BY id",
		"CREATE INDEX ON balances (id)",
		t.either("FLUSH", "VACUUM ANALYZE"))
}

var transactionRate = regexp.MustCompile(`tps = ([0-9.]+)`)

// pgbench runs a script after some statements, and returns transactions a second.
func (t Target) pgbench(ctx context.Context, protocol string, clients int, script string, setUp ...string) (result.Figure, error) {
	if err := t.execute(ctx, setUp...); err != nil {
		return result.Figure{}, err
	}
	var output strings.Builder
	cmd := process.Command(ctx, t.Pgbench, "--no-vacuum", "--file", "-", "--protocol", protocol,
		"--client", strconv.Itoa(clients), "--jobs", strconv.Itoa(min(clients, process.Cores)),
		"--time", strconv.Itoa(int(t.Duration.Seconds())), t.URL)
	cmd.Stdin, cmd.Stdout = strings.NewReader(script+";\n"), &output
	if _, err := process.Run(cmd); err != nil {
		return result.Figure{}, err
	}
	match := transactionRate.FindStringSubmatch(output.String())
	if match == nil {
		return result.Figure{}, fmt.Errorf("pgbench gave no rate:\n%s", &output)
	}
	rate, err := strconv.ParseFloat(match[1], 64)
	return result.Figure{Value: rate, Unit: result.PerSecond}, err
}
