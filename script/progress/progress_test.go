package progress

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/streamsql/streamsql/connector/file"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/vector"
)

func TestBarShowsWhatHasBeenRead(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "f.csv"), []byte("1\n2\n3\n4\n"), 0o600))
	screen, err := os.Create(filepath.Join(dir, "screen"))
	must(t, err)
	defer screen.Close()
	bar := &Bar{meter: new(file.Meter), terminal: screen}
	source, err := file.Access{Dir: dir, Meter: bar.meter}.NewSource(spec.Spec{
		Options: []option.Option{{Name: "path", Value: "f.csv"}}, Columns: []vector.Column{{Name: "n", Type: vector.Int4.Type()}},
	})
	must(t, err)
	_, err = source.List(t.Context())
	must(t, err)
	reader := source.NewReader(nil)
	defer reader.Close()
	_, err = reader.Fetch(t.Context(), "f.csv", 0, 4)
	must(t, err)
	bar.draw()
	bar.Stop()
	if got, _ := os.ReadFile(screen.Name()); string(got) != eraseLine+" 50% [===============               ] 4 B of 8 B"+eraseLine {
		t.Errorf("%q", got)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
