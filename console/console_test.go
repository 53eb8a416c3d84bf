//go:build long

package console_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"github.com/streamsql/streamsql/parser"
)

const (
	markup = `<img src=x onerror=alert(1)>`
	// oddName is markup, and has what would end a name or a string in SQL.
	oddName = `<b>"a'\:name`
	// injected counts the elements that those would make.
	injected = "document.querySelectorAll('main img, main b, nav b').length"

	createClicks = "CREATE STREAM clicks (page text, ts timestamp, WATERMARK FOR ts AS ts)"
	countClicks  = "SELECT window_start, page, count(*) AS clicks\nFROM TUMBLE(clicks, ts, INTERVAL '10 seconds')\nGROUP BY window_start, page"

	cells   = ".grid td"
	drawing = "document.querySelector('.plot canvas')?.toDataURL()"
	plotted = "document.querySelector('.plot')?.ariaLabel"
)

func click(page string, second int) string {
	return fmt.Sprintf("INSERT INTO clicks VALUES ('%s', '2024-01-01 12:00:%02d')", page, second)
}

func TestAWindowQueryMovesTheTableAndTheChart(t *testing.T) {
	v := newVisit(t, "")
	v.run(createClicks + ";\n" + countClicks + "\nEMIT CHANGES")
	v.see("main", "Live 0 rows")
	v.see(".objects", "clicks")

	v.run(click("home", 1)) // which leaves the query running
	v.see(cells, "^2024-01-01 12:00:00 home 1$")
	before := v.await(drawing, "^data:")
	v.sql(click("home", 2), "")
	v.see(cells, "^2024-01-01 12:00:00 home 2$")
	v.sql(click("home", 11), "")
	v.await(plotted, "^clicks over window_start: 2 times$")
	if v.await(drawing, "^data:") == before {
		t.Error("the chart has not changed")
	}

	v.sql(click(markup, 12), "")
	v.see(cells, regexp.QuoteMeta(markup)+" 1 .* home 1 .* home 2$")
	v.see(".u-legend", regexp.QuoteMeta(markup))
	v.await(injected, "^0$")
	v.look("query")

	v.click("Stop")
	v.see("main", "Stopped 3 rows")
	v.run("SELECT count(*) FROM pg_stat_activity WHERE query LIKE '%TUMBLE%' AND pid <> pg_backend_pid()")
	v.see(cells, "^0$")
}

func TestScriptsErrorsAndLargeResults(t *testing.T) {
	v := newVisit(t, "")
	v.run("DROP TABLE IF EXISTS t; SELECT 9007199254740993, NULL;\nSELECT '😀', nothing")
	v.see("[role=alert]", `^42703 ?column "nothing" does not exist ?line 2, column 13`)
	v.await("document.querySelector('.editor').shadowRoot.querySelector('.fault')?.innerText", "^nothing$")
	v.see(".message", "does not exist, skipping")
	v.see(cells, "^9007199254740993 NULL$")
	v.look("error")

	v.run("SELECT n FROM generate_series(1, 20000) AS n ORDER BY n")
	v.see("main", "20,000 rows, of which the first 5,000 are kept")
	v.click("n")
	v.see("[aria-sort=ascending]", "n")
	v.click("n")
	v.see(cells, "^5000 4999 .* 4901$")

	v.run(createClicks + ";\n" + click("home", 1) + ";\n" + countClicks + " EMIT ON WINDOW CLOSE")
	v.see(".message.warning", "FLUSH STREAM clicks")
	v.run("FLUSH STREAM clicks")
	v.see(cells, "home 1$")
	v.see(".message.warning", "^$")
}

func TestExamples(t *testing.T) {
	v := newVisit(t, "")
	for _, example := range [][2]string{
		{"Live windows", "window_start sensor celsius readings .*attic"},
		{"Running totals", "sensor readings highest attic"},
		{"A materialized view", "window_end sensor celsius .*attic"},
		{"Rows of your own", "^window_start page clicks$"},
	} {
		v.page.MustElement("[aria-label=Examples]").MustSelect(example[0])
		v.click("Run")
		v.see(".grid", example[1])
	}
}

func TestAViewShowsItsDataflowAndWhyItIsStuck(t *testing.T) {
	v := newVisit(t, "")
	v.run(strings.Join([]string{createClicks, click("home", 1), "CREATE TABLE pages (page text, owner text)",
		"CREATE MATERIALIZED VIEW " + parser.QuoteIdent(oddName) + " AS " + countClicks,
		"CREATE MATERIALIZED VIEW owners AS SELECT owner, count(*) FROM clicks JOIN pages USING (page) WHERE owner <> '' GROUP BY owner",
	}, ";\n"))
	v.click(oddName)
	v.see("main h1", regexp.QuoteMeta(oddName))
	v.see(".dataflow li", `^1 Scan.* rows/s.*watermark 12:00:01.*Aggregate.* 1 kept · [\d.]+ k?B`)
	v.see(".reasons", "12:00:10 or later.*FLUSH STREAM clicks")
	v.see("pre", "TUMBLE")
	v.sql(click("home", 2), "")
	v.see(".dataflow li:first-child .rate", "rows/s")
	v.await(injected, "^0$")
	v.look("view")

	v.click("Watch live")
	v.see("main", "Live 0 rows")
	v.sql("FLUSH STREAM clicks", "")
	v.see(cells, "^2024-01-01 12:00:00 home 2$")
	v.click("owners")
	v.see(".dataflow li", "Join")
	v.look("join")
}

func TestStatusAndAHiddenTab(t *testing.T) {
	v := newVisit(t, "")
	must(t, os.WriteFile(filepath.Join(v.files, "in.csv"), []byte("1\n"+markup+"\n"), 0o600))
	v.run(strings.Join([]string{createClicks, "CREATE MATERIALIZED VIEW counts AS " + countClicks, click("home", 31), click("late", 1),
		"CREATE STREAM numbers (n int) WITH (connector = 'file', path = 'in.csv', format = 'csv', on_error = 'skip')",
		"CREATE SINK drain WITH (connector = 'blackhole') AS SELECT * FROM numbers", "FLUSH",
	}, ";\n"))
	v.see(".summary", "FLUSH")
	v.click("Status")
	v.see(".tiles", "Late rows 1 Recently rejected rows 1")
	v.see("main", "counts: The next window.* numbers drain file ended.* drain blackhole .*22P02.*"+regexp.QuoteMeta(markup))
	v.await(injected, "^0$")
	v.look("status")

	// Headless Chromium hides no tab.
	const setHidden = "(hidden) => { Object.defineProperty(document, 'hidden', { value: hidden, configurable: true }); document.dispatchEvent(new Event('visibilitychange')) }"
	v.page.MustEval(setHidden, true)
	time.Sleep(time.Second) // for word of those that were under way
	before := v.requests.Load()
	v.sql(click("late", 2), "")
	if time.Sleep(3 * time.Second); v.requests.Load() != before {
		t.Error("a hidden tab goes on polling")
	}
	v.page.MustEval(setHidden, false)
	v.see(".tiles", "Late rows 2")
}

func TestAPasswordIsAskedForAndGrantsHold(t *testing.T) {
	v := newVisit(t, "secret")
	for _, sql := range []string{"CREATE TABLE hers (n int)", "CREATE TABLE others (n int)", "CREATE USER ann PASSWORD 'sésame'",
		"GRANT SELECT ON hers TO ann", "ALTER ROLE ann SET sql_dialect = 'mysql'"} {
		v.sql(sql, "secret")
	}
	v.page.MustElement("[name=user]").MustInput("ann")
	v.page.MustElement("[name=password]").MustInput("wrong").MustType(input.Enter)
	v.see("[role=alert]", "28P01")
	v.look("sign-in")
	v.page.MustElement("[name=password]").MustSelectAllText().MustInput("sésame").MustType(input.Enter)
	v.see(".objects a", "^hers$")
	v.run("SELECT * FROM others")
	v.see("[role=alert]", "^42501")
	v.click("hers")
	v.see("main", "CREATE TABLE.* n integer")
	v.look("table")
	v.click("Preview")
	v.see("main", "No rows")
	v.click("Sign out")
	v.see("main", "^streamsql Sign in")
}
