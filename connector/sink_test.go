package connector_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openSink(dir, list, token string) (exec.Sink, error) {
	chosen, others, err := connector.Writing(options(list), connector.Files{Dir: dir}, connector.Program{})
	if err != nil {
		return nil, err
	}
	return chosen.Sink(spec.Spec{Options: others, Columns: items, Zone: datetime.UTC, Token: token})
}

// itemsNamed returns a row for each name, numbered from 0, with no note.
func itemsNamed(names ...string) *vector.Batch {
	b := vector.NewBatch(vector.Kinds(items))
	for _, name := range names {
		b.Columns[0].AppendWord(int64(b.Len))
		b.Columns[1].AppendString(name)
		b.Columns[2].AppendNull()
		b.Len++
	}
	return b
}

var fileID = regexp.MustCompile(`part-[^.]*`)

// contents returns each file's path, with no ID, and its text.
func contents(t *testing.T, dir string) (files []string) {
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files = append(files, fileID.ReplaceAllString(path, "*")+" "+string(must(os.ReadFile(filepath.Join(dir, path)))))
		}
		return err
	}))
	return files
}

func deliver(dir, list string, b *vector.Batch) error {
	sink, err := openSink(dir, list, "t")
	if err != nil {
		return err
	}
	w, err := sink.NewWriter()
	if err == nil {
		err = w.Write(b)
	}
	if staging, ok := sink.(exec.StagingSink); ok && err == nil {
		if _, err = staging.Stage(); err == nil {
			err = staging.Commit()
		}
	}
	return err
}

func TestSinks(t *testing.T) {
	const file, header = "connector=file ", "id,name,note\n"
	for _, c := range []struct{ options, names, want string }{
		{file + "path=a/b/", `x,"|`, "a/b/*.csv " + header + "0,\"x,\"\"\",\n1,\"\",\n"},
		{file + "path=. format=json", "x\n", `*.jsonl {"id":0,"name":"x\n","note":null}` + "\n"},
		{file + "path=o partition_by=name", "x|../../é +|x",
			"o/name=..%2F..%2F%C3%A9%20%2B/*.csv " + header + "1,../../é +,\n" + "o/name=x/*.csv " + header + "0,x,\n2,x,\n"},
		{file + "path=o partition_by=note,name", "..", "o/note=__HIVE_DEFAULT_PARTITION__/name=../*.csv " + header + "0,..,\n"},
		{file + "path=o partition_by=name", strings.Repeat("x", 251), "42622..."},
		{file + "path=o partition_by=nane", "", `42703...Did you mean "name"`},
		{file + "path=o partition_by=id,id", "", "42701..."},
		{file + "path=../o", "", "42501..."},
		{file + "path=link/o", "", "42501..."},
		{file + "path=link", "", "42501..."},
		{file, "", `22023 option "path" is required...`},
		{"connector=blackhole", "", ""},
		{"connector=blackhole path=x", "", "42601..."},
		{"connector=blakhole", "", `22023...Did you mean "blackhole"`},
		{"", "", "22023..."},
		{"conector=file", "", `22023 option "conector" is not recognized without a connector...`},
	} {
		dir, outside := t.TempDir(), t.TempDir()
		check(t, os.Symlink(outside, filepath.Join(dir, "link")))
		err := deliver(dir, c.options, itemsNamed(strings.Split(c.names, "|")...))
		got := strings.Join(contents(t, dir), "")
		if err != nil {
			got = describe(err)
		}
		if !matches(got, c.want) || len(must(os.ReadDir(outside))) > 0 {
			t.Errorf("%s:\n got %s\nwant %s", c.options, got, c.want)
		}
	}
}

func TestSinkRecoversFromEachStep(t *testing.T) {
	dir := t.TempDir()
	start := func(token string, staged []byte) exec.StagingSink {
		sink := must(openSink(dir, "connector=file path=. format=json", token)).(exec.StagingSink)
		check(t, sink.Recover(staged))
		return sink
	}
	stage := func(sink exec.StagingSink, name string) []byte {
		check(t, must(sink.NewWriter()).Write(itemsNamed(name)))
		return must(sink.Stage())
	}
	stage(start("other", nil), "of another sink")
	first := start("t", nil)
	stage(first, "held")
	saved := stage(first, "saved")
	stage(first, "never saved")
	for range 2 { // the second finds the commit done
		check(t, start("t", saved).Commit())
	}
	const row = ` {"id":0,"name":"%s","note":null}` + "\n"
	want := []string{fmt.Sprintf(".other-*.jsonl.tmp"+row, "of another sink"), fmt.Sprintf("*.jsonl"+row, "held"), fmt.Sprintf("*.jsonl"+row, "saved")}
	if got := contents(t, dir); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestSinkOfMoreThanItBuffers(t *testing.T) {
	const partitions, rows = 100, 20_000
	b, dir := vector.NewBatch(vector.Kinds(items)), t.TempDir()
	for ; b.Len < rows; b.Len++ {
		b.Columns[0].AppendWord(int64(b.Len % partitions))
		b.Columns[1].AppendString(strings.Repeat("x", 1000))
		b.Columns[2].AppendNull()
	}
	check(t, deliver(dir, "connector=file path=. partition_by=id", b))
	files := contents(t, dir)
	if lines := strings.Count(strings.Join(files, ""), "\n"); len(files) != partitions || lines != rows+partitions {
		t.Errorf("%d lines in %d files", lines, len(files))
	}
}
