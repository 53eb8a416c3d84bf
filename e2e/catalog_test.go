package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamsql/streamsql/sqllogictest"
)

// definitions are written as SHOW CREATE gives them, each with the words that ask for it.
var definitions = [][2]string{
	{"SCHEMA shop", "CREATE SCHEMA shop;\nCOMMENT ON SCHEMA shop IS 'it''s ours'"},
	{"FUNCTION shop.vat", "CREATE FUNCTION shop.vat(net numeric, integer)\n RETURNS numeric\n LANGUAGE sql\n STRICT\nRETURN net * $2 / 100;\n" +
		"COMMENT ON FUNCTION shop.vat(numeric, integer) IS 'tax'"},
	{"TABLE lots", `CREATE TABLE lots (
  id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
  "Title" character varying(20) NOT NULL DEFAULT 'none',
  reserve numeric(12,2),
  tax numeric GENERATED ALWAYS AS (shop.vat(reserve, 20)) STORED,
  CONSTRAINT lots_pkey PRIMARY KEY (id),
  CONSTRAINT one_each UNIQUE ("Title", reserve),
  CONSTRAINT lots_reserve_check CHECK (reserve > 0)
) WITH (change_retention = '2 hours, 1000 B');
CREATE INDEX cheap ON lots USING btree (reserve);
COMMENT ON TABLE lots IS 'on offer';
COMMENT ON COLUMN lots.reserve IS 'in euros';
COMMENT ON CONSTRAINT one_each ON lots IS 'no repeats'`},
	{"STREAM bids", `CREATE STREAM bids (
  price bigint,
  ts timestamp with time zone NOT NULL,
  WATERMARK FOR ts AS ts - INTERVAL '1500 milliseconds'
) WITH (idle_timeout = '90 seconds', retention = '7 days')`},
	{"INDEX by_price", "CREATE INDEX by_price ON bids USING btree (price)"},
	{"VIEW big", "CREATE VIEW big (price) AS SELECT price FROM bids WHERE price > 100"},
	{"MATERIALIZED VIEW highest", `CREATE MATERIALIZED VIEW highest (start, "max price") WITH (change_retention = '1 day, 1000 B') AS ` +
		"SELECT window_start, max(price) FROM TUMBLE(bids, ts, INTERVAL '1 minute') GROUP BY 1 EMIT CHANGES"},
	{"SINK shop.out", "CREATE SINK shop.\"out\" (price) WITH (connector = 'blackhole', start_from = 'now') AS SELECT * FROM big"},
}

func startWithDefinitions(t *testing.T, after func(conn *pgconn.PgConn, asked, create string)) *sqllogictest.Process {
	t.Parallel()
	server := startServer(t, t.TempDir())
	conn := connect(t, server)
	for _, d := range definitions {
		if query(t, conn, d[1]); after != nil {
			after(conn, d[0], d[1])
		}
	}
	return server
}

func TestShowCreateGivesBackEachKindOfObject(t *testing.T) {
	startWithDefinitions(t, func(conn *pgconn.PgConn, asked, create string) {
		if _, got, _ := strings.Cut(query(t, conn, "SHOW CREATE "+asked)[0], " "); got != create {
			t.Errorf("got:\n%s\nwant:\n%s", got, create)
		}
	})
}

// eachPsql runs a test with every psql on the PATH, where CI has two versions.
func eachPsql(t *testing.T, test func(t *testing.T, psql, version string)) {
	seen := map[string]bool{}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		psql := filepath.Join(dir, "psql")
		printed, err := exec.Command(psql, "--version").Output()
		if major := regexp.MustCompile(`\d\d`).FindString(string(printed)); err == nil && !seen[major] {
			seen[major] = true
			t.Run(major, func(t *testing.T) { test(t, psql, major) })
		}
	}
	if len(seen) == 0 {
		t.Skip("psql is not installed")
	}
}

// descriptions has some lines, or their starts, that each of psql's commands shows.
var descriptions = map[string][]string{
	`\d`:       {"public|bids|table|", "public|big|view|", "public|highest|materialized view|", "public|lots|table|"},
	`\d bids`:  {"ts|timestamp with time zone||not null|", `"by_price" btree (price)`, "WATERMARK FOR ts AS ts - INTERVAL '1500 milliseconds'"},
	`\d+ bids`: {"Access method: stream", "Options: idle_timeout=90 seconds, retention=7 days"},
	`\d+ lots`: {
		"id|bigint||not null|generated always as identity|plain", "Title|character varying(20)||not null|'none'|extended",
		"reserve|numeric(12,2)||||main|||in euros", "tax|numeric|||generated always as (shop.vat(reserve, 20)) stored",
		`"lots_pkey" PRIMARY KEY, btree (id)`, `"one_each" UNIQUE CONSTRAINT, btree ("Title", reserve)`, `"lots_reserve_check" CHECK (reserve > 0)`,
	},
	`\d+ big`:      {`View "public.big"`, "SELECT price FROM bids WHERE price > 100;"},
	`\d+ highest`:  {`Materialized view "public.highest"`, "max price|bigint", "SELECT window_start, max(price) FROM TUMBLE("},
	`\d one_each`:  {`Title|character varying(20)|yes|"Title"`, `unique, btree, for table "public.lots"`},
	`\d pg_class`:  {"relkind|\"char\""},
	`\dt+ l*`:      {"public|lots|table|streamsql|permanent|heap|0 bytes|on offer"},
	`\dv`:          {"public|big|view|"},
	`\dm`:          {"public|highest|materialized view|"},
	`\di`:          {"public|cheap|index|streamsql|lots"},
	`\df shop.*`:   {"shop|vat|numeric|net numeric, integer|func"},
	`\df lpad`:     {"pg_catalog|lpad|text|text, integer, text|func"},
	`\sf shop.vat`: {"CREATE OR REPLACE FUNCTION shop.vat(net numeric, integer)", "RETURN net * $2 / 100"},
	`\dn+ shop`:    {"shop|streamsql||it's ours"},
	`\dd`:          {"public|one_each|table constraint|no repeats"},
	`\du`:          {"reader|Cannot login", "streamsql|Superuser", "test|Superuser"},
	`\dp lots`:     {"public|lots|table|streamsql=arwdDxtm/streamsql", "reader=r/streamsql"},
	`\dOS`:         {"pg_catalog|C|"},
	`\l+`:          {"test|streamsql|UTF8|"},
}

// otherCommands need only succeed. Most list what there is none of.
const otherCommands = `d+ ds dE daS dA+ db+ dc+ dC+ dconfig ddp dD+ des+ det+ deu+ dew+ df+ dF+ dl+ dL+ doS+ dP+ drds dRp+ dRs+ dTS+ dx dX dy+`

func TestPsqlDescribes(t *testing.T) {
	server := startWithDefinitions(t, nil)
	query(t, connect(t, server), "CREATE ROLE reader; GRANT SELECT ON lots TO reader")
	eachPsql(t, func(t *testing.T, psql, version string) {
		run := func(commands ...string) string {
			output, err := exec.CommandContext(testContext(t), psql, append([]string{"-XA", server.URL()}, commands...)...).CombinedOutput()
			if refusals := regexp.MustCompile(`ERROR: .*`).FindAll(output, -1); refusals != nil {
				t.Errorf("%s: %v\n%s", commands, err, refusals)
			}
			return string(output)
		}
		for command, starts := range descriptions {
			if (command == `\l+` || command == `\dOS`) && version < "17" { // they read columns that PostgreSQL 18 does not have
				continue
			}
			output := run("-c", command)
			for _, start := range starts {
				if !regexp.MustCompile(`(?m)^ *` + regexp.QuoteMeta(start)).MatchString(output) {
					t.Errorf("%s lacks %q:\n%s", command, start, output)
				}
			}
		}
		run(strings.Fields(strings.ReplaceAll(" "+otherCommands, " ", ` -c \`))...)
	})
}

func TestPsqlCompletesNames(t *testing.T) {
	server := startWithDefinitions(t, nil)
	eachPsql(t, func(t *testing.T, program, _ string) {
		psql := startInTerminal(t, program, "--no-psqlrc", server.URL())
		for _, completion := range [][2]string{
			{"SELECT * FROM bid", "bids "}, {"SELECT * FROM hi", "highest "}, {"SELECT * FROM information_schema.key", "key_column_usage "},
			{"UPDATE lots SET res", "reserve "}, {"DROP INDEX che", "cheap "}, {"DROP FUNCTION shop.v", "vat"}, {`\dn sh`, "shop"},
			{"ALTER TABLE lots DROP CONSTRAINT one", "one_each "}, {`\dT uu`, "uuid "},
			{"SET statement_t", "statement_timeout "}, {"ALTER ROLE stre", "streamsql "}, {`\c te`, "test "},
		} {
			psql.await(`test=[>#] `)
			psql.press(completion[0] + "\t")
			psql.await(completion[1])
			psql.press("\x15\n") // which erases the line
		}
	})
}
