package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/exec/ranking"
	"github.com/streamsql/streamsql/script"
	"github.com/streamsql/streamsql/script/layout"
)

var regenerate = flag.Bool("regenerate", false, "write docs/functions.md from the registries")

// fence matches a code block: its language, a file's name, its text, and any text block that follows at once.
var fence = regexp.MustCompile("(?ms)^```(\\S*) ?(\\S*)\\n(.*?)^```\\n(?:\\n?```text\\n(.*?)^```\\n)?")

// TestManualExamples runs each page's sql blocks in one session, and its curl commands. A text block that follows one is what it must
// print, and a block with a file's name after its language is that file.
func TestManualExamples(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	must(t, err)
	for _, page := range append(pages, "../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			must(t, err)
			files, text := t.TempDir(), withPeers(t, text)
			var out strings.Builder
			e, err := engine.Open(engine.Config{Files: connector.Files{Dir: files}})
			must(t, err)
			defer func() { must(t, e.Close()) }()
			must(t, script.Config{Layout: layout.Table, Out: &out}.With(e, func(c *script.Client) error {
				for _, block := range fence.FindAllStringSubmatch(string(text), -1) {
					out.Reset()
					runBlock(t, c, files, block[1], block[2], block[3])
					isCurl := block[1] == "sh" && strings.Contains(block[3], exampleHTTP)
					if isCurl {
						out.WriteString(runCurl(t, e, block[3], len(block[4])))
					}
					if got, want := trimLines(out.String()), trimLines(block[4]); (block[1] == "sql" || isCurl) && want != "" && got != want {
						t.Errorf("%s\nprinted:\n%s\nbut the page says:\n%s", block[3], got, want)
					}
				}
				return nil
			}))
		})
	}
}

// examplePeers has, for each address that the manual's examples use, what starts a stand-in for a page and returns its address.
var examplePeers = map[string]func(t *testing.T, page string) string{
	"localhost:5432": startExamplePostgres,
	"localhost:9000": func(t *testing.T, _ string) string { return startReceiver(t).server.Listener.Addr().String() },
	"localhost:9092": func(t *testing.T, _ string) string {
		return startBroker(t, kfake.SeedTopics(1, "orders", "totals")).address
	},
}

// startExamplePostgres runs a page's sql-postgres blocks.
func startExamplePostgres(t *testing.T, page string) string {
	server := startPostgres(t, logicalWAL, "fsync=off")
	for _, block := range fence.FindAllStringSubmatch(page, -1) {
		if block[1] == "sql-postgres" {
			query(t, connect(t, server), block[3])
		}
	}
	return server.Address()
}

func withPeers(t *testing.T, page []byte) []byte {
	for address, start := range examplePeers {
		if bytes.Contains(page, []byte(address)) {
			page = bytes.ReplaceAll(page, []byte(address), []byte(start(t, string(page))))
		}
	}
	return page
}

func runBlock(t *testing.T, c *script.Client, files, language, name, text string) {
	if name != "" {
		path := filepath.Join(files, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o600))
	} else if language == "sql" {
		must(t, c.Run(testContext(t), script.Script{Name: "example", SQL: text}))
	}
}

func trimLines(text string) string {
	return strings.TrimSpace(regexp.MustCompile(` +\n`).ReplaceAllString(text, "\n"))
}

func TestManualListsEveryFunction(t *testing.T) {
	const page, marker = "../docs/functions.md", "<!-- The rest is written from the registries: go test ./e2e -run ManualLists -regenerate -->\n"
	text, err := os.ReadFile(page)
	must(t, err)
	introduction, _, _ := strings.Cut(string(text), marker)
	want := introduction + marker + functionTables()
	if *regenerate {
		must(t, os.WriteFile(page, []byte(want), 0o600))
	} else if string(text) != want {
		t.Errorf("%s is out of date. %s", page, marker)
	}
}

func functionTables() string {
	var operators, scalars, aggregates, rankings []kernel.Function
	for f := range expr.Functions() {
		if f.Name[0] >= 'a' && f.Name[0] <= 'z' {
			scalars = append(scalars, *f)
		} else {
			operators = append(operators, *f)
		}
	}
	for _, f := range aggregate.Functions() {
		aggregates = append(aggregates, kernel.Function{Name: f.Name, Params: f.Args, Result: f.Result, Doc: f.Description})
	}
	for _, f := range ranking.Functions() {
		rankings = append(rankings, kernel.Function{Name: f.Name, Params: f.Args, Optional: f.Optional, Result: f.Result, Doc: f.Description})
	}
	return functionTable("Aggregates", aggregates) + functionTable("Window functions", rankings) +
		functionTable("Scalar and set functions", scalars) + functionTable("Operators", operators)
}

// functionTable has a row for the forms of a name that share a description.
func functionTable(title string, functions []kernel.Function) string {
	table := fmt.Sprintf("\n## %s\n\n| Forms | Gives |\n|---|---|\n", title)
	cell := strings.NewReplacer("|", `\|`).Replace
	for len(functions) > 0 {
		first := functions[0]
		var forms []string
		functions = slices.DeleteFunc(functions, func(f kernel.Function) bool {
			same := f.Name == first.Name && f.Doc == first.Doc
			if same {
				forms = append(forms, "`"+f.Signature()+"`")
			}
			return same
		})
		table += fmt.Sprintf("| %s | %s |\n", cell(strings.Join(forms, "<br>")), cell(first.Doc))
	}
	return table
}
