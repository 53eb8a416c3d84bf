package connector_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

var items = []vector.Column{
	{Name: "id", Type: vector.Int8.Type()}, {Name: "name", Type: vector.Text.Type()}, {Name: "note", Type: vector.Text.Type()},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFiles(t testing.TB, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// options reads "name=value name=value".
func options(list string) (result []connector.Option) {
	for pair := range strings.FieldsSeq(list) {
		name, value, _ := strings.Cut(pair, "=")
		result = append(result, connector.Option{Name: name, Value: value})
	}
	return result
}

// A projection is a source, and the columns to read of it.
type projection struct {
	exec.Source
	needed []int
}

func (p projection) newReader() exec.SourceReader { return p.NewReader(p.needed) }

func open(files connector.Files, list string, columns []vector.Column, needed ...int) (projection, error) {
	source, err := files.NewSource(spec.Spec{Options: options(list), Columns: columns, Zone: datetime.UTC})
	return projection{source, needed}, err
}

// scan reads a whole source, with two readers in turn.
func scan(source projection, morselSize func() int64, visit func(*vector.Batch)) error {
	ctx := context.Background()
	listing, err := source.List(ctx)
	if err != nil {
		return err
	}
	reader, other := source.newReader(), source.newReader()
	defer reader.Close()
	defer other.Close()
	for _, p := range listing.Partitions {
		for from := int64(0); from < p.End; reader, other = other, reader {
			if from, err = reader.Fetch(ctx, p.Name, from, min(from+morselSize(), p.End)); err != nil {
				return err
			}
			batch, err := reader.Decode(ctx)
			if err != nil {
				return err
			}
			visit(batch)
		}
	}
	return nil
}

func describe(err error) string {
	e := sqlerr.From(err)
	return strings.Join(strings.Fields(fmt.Sprint(e.Code, " ", e.Message, " ", e.Where, " ", e.Detail, " ", e.Hint)), " ")
}

// read returns the rows as "a|b|;c|d|;", or the error.
func read(source projection, morselSize int64) string {
	var rows strings.Builder
	err := scan(source, func() int64 { return morselSize }, func(b *vector.Batch) { appendRows(&rows, b) })
	if err != nil {
		return describe(err)
	}
	return rows.String()
}

func appendRows(rows *strings.Builder, b *vector.Batch) {
	for row := range b.Len {
		for _, column := range b.Columns {
			rows.WriteString(form.Format(column, row, datetime.UTC) + "|")
		}
		rows.WriteString(";")
	}
}

// matches compares rows whole, and an error with the parts of want between ellipses.
func matches(got, want string) bool {
	if !strings.Contains(want, "...") {
		return got == want
	}
	for part := range strings.SplitSeq(want, "...") {
		var found bool
		if _, got, found = strings.Cut(got, part); !found {
			return false
		}
	}
	return true
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	const clean = "1|a|;2|b|;"
	for _, c := range []struct{ options, content, want string }{
		{"", "1,a,x\n2,b,y", clean},
		{"", "\xef\xbb\xbf1,a,x\r\n\r\n2,b,y\r\n\n", clean},
		{"", "\xef\xbb\xbf\n\"id\",\"name\",\"note\"\r\n\"1\",\"a\",\"x\"\r\n2,b,\"y\"", clean},
		{"", "Note, NAME,more,name,ID\nx,A,,a,1\ny,B,,b,2\n", clean},
		{"header=true", "key,name,remark\n1,a,x\n2,b,y\n", clean},
		{"delimiter=;", "id;name;note\n1;a;x,\n2;b;y\n", clean},
		{`delimiter=\t`, "1\ta\tx\n2\tb\ty\n", clean},
		{"", "", ""},
		{"", "id,name,note", ""},
		{"", "1,a,x\r2,b,y\r", clean},
		{"", inUTF16("1,a,x\r\n2,b,y\r\n"), clean},
		{"", gzipped("id,name,note\n1,a,x\n2,b,y"), clean},
		{"", "\"id\";\"name\";\"note\"\n1;a;x\n;;\n2;b;y\n", clean},
		{"", "1\ta\tx\n  \n2\tb\ty\n", clean},
		{"", "Report,,\n\nid,name,note\n1,a,x\n2,b,y\n", clean},
		{"", "id, name, note\n1, \"a\", x\n2, b, y\n", clean},
		{"", "\"\",\"\",\"\"\n", "null||;"},
		{"keep_empty_rows=true", ",,\n1,\"\",\n2,\"a,\"\"\r\nb\",\n", "null|null|;1||;2|a,\"\r\nb|;"},
		{"null=NA", "NA,,\n1,\"NA\",\n", "null||;1|NA|;"},

		{"", "1,a,x\n\n2,b\n3,c,y,z\n", `22P04 missing data for column "note" file "f", line 3 Expected 3 fields, found 2.`},
		{"", "1,\"a\nb\",x\n2,b,y,\n", `22P04 extra data after last expected column file "f", line 3 Expected 3 fields, found 4.`},
		{"", "1,a,x\n2\n", `22P04 missing data for column "name"...line 2`},
		{"", "1,a,x\nx,b,y\n3\n", `22P02 invalid input syntax for type bigint: "x" file "f", line 2, column id`},
		{"", "1,a,x\nNA,b,y\n", "22P02...null = 'NA'"},
		{"", "1,a,x\n2,b,5\" disk\n3,c,3\" disk\n", `22P04 quote in the middle of a field file "f", line 2, column note...`},
		{"", "1,a,x\n2,\"b,y\n3,c,z\n", "22P04 unterminated...line 2, column name"},
		{"", "1,a,x\n2,b,y\rz\n", "22P04 unquoted carriage return...line 2"},
		{"", "1,a,x\n2,b,caf\xe9\n", "22021...0xe9...line 2...iconv"},
		{"", "1,a,x\n2,b,\x00\n", "22021...0x00...line 2"},
		{"format=csv", `{"id":1}`, "22P04...Set format = 'json'"},
		{"", "\x1f\x8b\x08\x00", "22P04 the file ends too soon..."},
		{"delimiter=,", "\"id\";\"name\";\"note\"\n1;a;x\n", "22P04...Set delimiter = ';'"},
		{"delimiter=,", "1\ta\tx\n", `22P04...Set delimiter = '\t'`},
		{"", "id,name\n1,a\n", `22P04 column "note" is not in the header...`},
		{"", "0,z,z\n\nid,name,note\n1,a,x\n", "22P04 the header is not the first line...2 line(s)"},
		{"", "key,name,remark\n1,a,x\n", "22P02...line 1...header = true"},
		{"header=false", "id,name,note\n", `22P02..."id"`},
		{"header=true", "note,title,id\n", `22P04 column "name" is not in the header...note, title, id`},
		{"", "id,Name,NAME,note\n", "42702..."},
	} {
		source := must(open(connector.Files{Dir: writeFiles(t, map[string]string{"f": c.content})}, "path=f "+c.options, items, 0, 1))
		for _, morselSize := range []int64{1, 7, 1 << 20} {
			if got := read(source, morselSize); !matches(got, c.want) {
				t.Errorf("%q with %q, by %d:\n got %s\nwant %s", c.content, c.options, morselSize, got, c.want)
			}
		}
	}
}

func TestBlankLineOfOneColumnIsNull(t *testing.T) {
	dir := writeFiles(t, map[string]string{"f": "\n1\n\n2\n", "g": "id,more\n1,\n\n2,\n"})
	if got := read(must(open(connector.Files{Dir: dir}, "path=.", items[:1], 0)), 100); got != "null|;1|;null|;2|;1|;2|;" {
		t.Error(got)
	}
}

func randomField(random *rand.Rand, oddness int) (written, value string) {
	var text strings.Builder
	for range random.IntN(1 << random.IntN(9)) {
		if random.IntN(1000) < oddness {
			text.WriteString([]string{",", `"`, "\n", "\r\n"}[random.IntN(4)])
		} else {
			text.WriteString([]string{"a", "-", " ", "é", `\`, "0123456789"}[random.IntN(6)])
		}
	}
	switch value = text.String(); {
	case strings.ContainsAny(value, ",\"\n") || random.IntN(1000) < oddness:
		return `"` + strings.ReplaceAll(value, `"`, `""`) + `"`, value
	case value == "":
		return "", "null"
	}
	return value, value
}

func TestMorselSizeChangesNoRow(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		columns := make([]vector.Column, 2+random.IntN(5))
		for i := range columns {
			columns[i] = vector.Column{Name: fmt.Sprint("c", i), Type: vector.Text.Type()}
		}
		needed := random.Perm(len(columns))[:random.IntN(len(columns)+1)]
		oddness := []int{0, 1, 200}[seed%3]
		var content, want, got strings.Builder
		for range random.IntN(300) {
			fields, values := make([]string, len(columns)), make([]string, len(columns))
			for i := range columns {
				fields[i], values[i] = randomField(random, oddness)
			}
			content.WriteString(strings.Join(fields, ",") + []string{"\n", "\r\n", "\n\n"}[random.IntN(3)])
			for _, i := range needed {
				want.WriteString(values[i] + "|")
			}
			want.WriteString(";")
		}
		dir := writeFiles(t, map[string]string{"f": strings.TrimSuffix(content.String(), "\n")})
		err := scan(must(open(connector.Files{Dir: dir}, "path=f keep_empty_rows=true", columns, needed...)),
			func() int64 { return 1 + random.Int64N(1<<random.IntN(18)) },
			func(b *vector.Batch) { appendRows(&got, b) })
		if err != nil || got.String() != want.String() {
			t.Fatalf("seed %d: rows differ (error: %v)", seed, err)
		}
	}
}

func TestPathsAndOptions(t *testing.T) {
	root := writeFiles(t, map[string]string{
		"secret": "9,,\n", "in/b.csv": "2,,\n", "in/a.csv": "1,,\n", "in/.hidden": "x", "in/c[1].txt": "3,,\n", "in/d/e.csv": "4,,\n",
		"in/links/.keep": "",
	})
	in := connector.Files{Dir: filepath.Join(root, "in")}
	if err := os.Symlink("../../secret", filepath.Join(in.Dir, "links/out")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		files         connector.Files
		options, want string
	}{
		{in, "path=*.csv format=csv follow=false", "1|;2|;"},
		{in, "path=.", "1|;2|;3|;"},
		{in, "path=c[1].txt", "3|;"},
		{in, "path=*/*.csv", "4|;"},
		{in, "path=" + in.Dir + "/d/", "4|;"},
		{in, "path=*.json", `58P01 no file matches "*.json"...`},
		{in, "path=../secret", "42501..."},
		{in, "path=" + root + "/secret", "42501..."},
		{in, "path=links/*", "42501..."},
		{connector.Files{}, "path=a.csv", "42501...--files"},
		{connector.Files{Any: true}, "path=" + root + "/s*", "9|;"},
		{connector.Files{Dir: in.Dir, Any: true}, "path=links", "9|;"},
		{in, "", `22023 option "path" is required...`},
		{in, "path=a.csv delimeter=;", `42601...Did you mean "delimiter"`},
		{in, "path=a.csv path=b.csv", "42601 conflicting..."},
		{in, "path=a.csv header=maybe", "42601 header requires a Boolean value"},
		{in, `path=a.csv delimiter="`, "22023..."},
		{in, "path=a.csv format=cvs", "22023..."},
		{in, "path=a.csv format=avro", "22P04 the file is not in format avro..."},
		{in, "path=a.csv format=json header=true", `22023 option "header" requires format = 'csv'`},
		{in, "path=-", "0A000..."},
	} {
		var got string
		if source, err := open(c.files, c.options, items, 0); err != nil {
			got = describe(err)
		} else {
			got = read(source, 100)
		}
		if !matches(got, c.want) {
			t.Errorf("%s:\n got %s\nwant %s", c.options, got, c.want)
		}
	}
}

func TestFetchOfChangedFile(t *testing.T) {
	dir := writeFiles(t, map[string]string{"f": "id,name,note\n1,\"\n\",\n2,,\n"})
	reader := must(open(connector.Files{Dir: dir}, "path=*", items)).newReader()
	defer reader.Close()
	must(reader.Fetch(t.Context(), "f", 0, 22))
	if rows := must(reader.Decode(t.Context())).Len; rows != 2 || reader.Locate(1) != `file "f", line 4` {
		t.Errorf("%d rows, and the last is at %s", rows, reader.Locate(rows-1))
	}
	if _, err := reader.Fetch(t.Context(), "f", 20, 30); !matches(describe(err), `55000 file "f" has shrunk...`) {
		t.Error(err)
	}
	if _, err := reader.Fetch(t.Context(), "gone", 0, 1); !matches(describe(err), `58P01 could not read "gone"...`) {
		t.Error(err)
	}
}

func TestRecordSizeLimit(t *testing.T) {
	dir := writeFiles(t, map[string]string{"f": "1,,\n2,\""})
	if err := os.Truncate(filepath.Join(dir, "f"), record.MaxSize+1<<20); err != nil {
		t.Fatal(err)
	}
	if got := read(must(open(connector.Files{Dir: dir}, "path=f", items)), 100); !matches(got, "54000...64 MB...line 2") {
		t.Error(got)
	}
}

func TestManyFilesKeepFewOpen(t *testing.T) {
	files := make(map[string]string)
	for i := range 200 {
		files[fmt.Sprint(i)] = "1,,\n"
	}
	descriptors := func() int { return len(must(os.ReadDir("/dev/fd"))) }
	before, most, rows := descriptors(), 0, 0
	err := scan(must(open(connector.Files{Dir: writeFiles(t, files)}, "path=*", items)), func() int64 { return 100 },
		func(b *vector.Batch) { most, rows = max(most, descriptors()), rows+b.Len })
	if err != nil || rows != len(files) || most > before+20 {
		t.Errorf("%d rows, %d more descriptors, error %v", rows, most-before, err)
	}
}
