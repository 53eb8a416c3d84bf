package runtime

import (
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jonboulle/clockwork"

	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
)

func openIn(t *testing.T, dir string) *Runtime {
	store, err := storage.Open(dir, memory.Least)
	if err != nil {
		t.Fatal(err)
	}
	r, err := Open(store, Config{Config: flow.Config{Workers: 1, Clock: clockwork.NewRealClock(), Space: spill.NewSpace(store)}, CheckpointInterval: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestPanicAfterTheJournalHangsAndLosesNothing(t *testing.T) {
	dir := t.TempDir()
	r := openIn(t, dir)
	r.receipts.byKey = nil // so the next that is added panics
	receipt := &storage.Receipt{Key: []byte("key")}
	if err := r.Commit(&Commit{Receipt: receipt}); err == nil || sqlerr.From(err).Code != pgerrcode.InternalError {
		t.Fatalf("the commit gave %v", err)
	}
	if err := r.Commit(new(Commit)); !errors.Is(err, errTorn) {
		t.Fatalf("the next commit gave %v", err)
	}
	if err := r.Close(); !errors.Is(err, errTorn) {
		t.Fatalf("closing gave %v", err)
	}
	r = openIn(t, dir)
	if r.receipts.byKey["key"] == nil {
		t.Error("the commit is lost")
	}
	if err := errors.Join(r.Commit(new(Commit)), r.Close()); err != nil {
		t.Error(err)
	}
}
