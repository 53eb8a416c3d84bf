package connector_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/exec"
)

// A tail keeps positions as the engine does.
type tail struct {
	projection
	known []exec.Partition
}

// news returns the rows that have come since the last call.
func (tl *tail) news(t *testing.T) string {
	var rows strings.Builder
	reader := tl.newReader()
	defer reader.Close()
	for _, p := range must(tl.List(t.Context())).Partitions {
		i := slices.IndexFunc(tl.known, func(known exec.Partition) bool { return known.Name == p.Name })
		if i < 0 {
			i, tl.known = len(tl.known), append(tl.known, exec.Partition{Name: p.Name})
		}
		if from := tl.known[i].End; from < p.End {
			tl.known[i].End = must(reader.Fetch(t.Context(), p.Name, from, p.End))
			appendRows(&rows, must(reader.Decode(t.Context())))
		}
	}
	return rows.String()
}

func TestFollowing(t *testing.T) {
	const header = "id,name,note\n"
	for _, pattern := range []string{"app.log", "*"} {
		for _, restarts := range []bool{false, true} {
			dir, tl := t.TempDir(), new(tail)
			in := func(name string) string { return filepath.Join(dir, name) }
			add := func(name, text string) {
				f := must(os.OpenFile(in(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600))
				must(f.WriteString(text))
				check(t, f.Close())
			}
			expect := func(want string) {
				t.Helper()
				if tl.Source == nil || restarts {
					tl.projection = must(open(connector.Files{Dir: dir}, "follow=true path="+pattern, items, 0))
					tl.Source.(exec.Recalling).Recall(tl.known)
				}
				if got := tl.news(t); got != want {
					t.Fatalf("%s, restarts %v: got %s, want %s", pattern, restarts, got, want)
				}
			}
			expect("")
			add("app.log", header+"1,\"a\n")
			expect("")
			add("app.log", "\",\n2,,")
			expect("1|;")
			add("app.log", "\n")
			check(t, os.Rename(in("app.log"), in("app.log.1")))
			add("app.log", header+"3,,\n")
			expect("2|;3|;")

			add("app.log", "4,,\n")
			add("app.log.2", string(must(os.ReadFile(in("app.log")))))
			check(t, os.Truncate(in("app.log"), 0))
			add("app.log", header+"5,,\n6,,\n7,,\n")
			expect("4|;5|;6|;7|;")

			add("app.log.1.gz", gzipped(string(must(os.ReadFile(in("app.log.1"))))))
			check(t, os.Remove(in("app.log.1")))
			check(t, os.WriteFile(in("app.log"), []byte(header+"5,,\n"), 0o600))
			expect("5|;")
			add("other.gz", gzipped("8,,\n")[:15])
			expect("")
			add("other.gz", gzipped("8,,\n")[15:])
			expect(map[string]string{"*": "8|;"}[pattern])
		}
	}
}

func TestFollowingReportsAStrayQuote(t *testing.T) {
	cases := []struct {
		text, rows, want string
		tail             tail
	}{
		{text: "1,,\n2,5\" disk,\n", rows: "1|;", want: `22P04 a quote...file "f.csv", line 3...`},
		{text: "1,\"a,\n" + strings.Repeat("2,,\n", 1000), want: `22P04 a quote...file "f.csv", line 2...`},
		{text: "1,,\n2,\"a \"\"b\"\"\n" + strings.Repeat("more\n", 999), rows: "1|;"},
	}
	for i := range cases {
		c := &cases[i]
		dir := writeFiles(t, map[string]string{"f.csv": "id,name,note\n" + c.text})
		c.tail.projection = must(open(connector.Files{Dir: dir}, "follow=true path=f.csv", items, 0))
		if got := c.tail.news(t); got != c.rows {
			t.Errorf("%.20q gives %s", c.text, got)
		}
	}
	time.Sleep(time.Second)
	for _, c := range cases {
		if _, err := c.tail.List(t.Context()); (err == nil) != (c.want == "") || err != nil && !matches(describe(err), c.want) {
			t.Errorf("%.20q gives %v", c.text, err)
		}
	}
}

func TestFollowingWaitsForTheRestOfAnAvroFile(t *testing.T) {
	whole, path := must(os.ReadFile("testdata/fastavro.avro")), filepath.Join(t.TempDir(), "a.avro")
	source := must(open(connector.Files{Dir: filepath.Dir(path)}, "follow=true path=*", items, 0))
	for i, size := range []int{20, len(whole) - 20, len(whole)} {
		check(t, os.WriteFile(path, whole[:size], 0o600))
		if listing, err := source.List(t.Context()); err != nil || len(listing.Partitions) != i/2 {
			t.Errorf("%d bytes give %v, %v", size, listing.Partitions, err)
		}
	}
}
