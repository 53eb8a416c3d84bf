package simulation

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/crashable"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

const dataDir = "dir"

// start recovers, again and again if faults fall within that.
func (w *world) start(files *crashable.FS) {
	for r := w.starts; ; files = w.disk.remains() {
		w.disk = newDisk(files, r)
		budget := pick(r, w.budgets...)
		if w.mayOutgrow = w.width >= wide && !w.outgrown.Load(); w.outgrown.Load() {
			budget = 1 << 30
		}
		config := engine.Config{Workers: 1 + r.IntN(4), CheckpointInterval: pick(r, time.Millisecond, 5*time.Millisecond, time.Hour), Clock: w.clock}
		w.note("start with %d workers, %d bytes and checkpoints every %v", config.Workers, budget, config.CheckpointInterval)
		if r.IntN(5) == 0 {
			w.arm(drawFault(r))
		}
		totals.starts.Add(1)
		store, err := storage.OpenOn(w.disk, dataDir, budget)
		if err == nil {
			w.engine, err = engine.OpenStore(store, config)
		}
		if err == nil {
			return
		}
		if !w.isExcused(err) {
			w.Fatalf("cannot start: %v", err)
		}
		w.disk.Exit()
	}
}

func (w *world) stop() {
	for _, f := range w.followers {
		f.hangUp()
	}
	e := w.engine
	if w.engine = nil; e == nil {
		return
	}
	if err := e.Close(); err != nil && !w.isExcused(err) {
		w.Errorf("cannot stop: %v", err)
	}
}

func (w *world) restart() {
	w.note("stop, with the power cut: %t", w.disk.cut.Load())
	w.stop()
	w.start(w.disk.remains())
	for _, f := range w.followers {
		if w.starts.IntN(2) == 0 {
			f.listen()
		}
	}
}

func (w *world) arm(f fault) {
	w.note("fault: %v", f)
	w.disk.arm(f)
}

// isExcused reports whether an outcome says nothing: the power is cut, or it is an error that the disk may have caused.
// So is a refusal of wide rows that cannot spill. The next start then has more memory, and must give the answer.
func (w *world) isExcused(err error) bool {
	code := codeOf(err)
	if code == pgerrcode.OutOfMemory && w.mayOutgrow {
		w.outgrown.Store(true)
		return true
	}
	return w.disk.cut.Load() || w.disk.erred.Load() && (strings.HasPrefix(code, "XX") || strings.HasPrefix(code, "58"))
}

func codeOf(err error) string {
	if err == nil {
		return ""
	}
	return sqlerr.From(err).Code
}

// ask returns the sorted rows or the error of a statement that can be repeated. It restarts until it has an answer.
func (w *world) ask(sql string) ([]string, error) {
	for {
		var c client
		err := w.connected(func(s *session.Session) error { return execute(w.Context(), s, sql, &c) })
		if !w.isExcused(err) {
			slices.Sort(c.rows)
			return c.rows, err
		}
		w.restart()
	}
}

func (w *world) mustAsk(sql string) []string {
	rows, err := w.ask(sql)
	if err != nil {
		w.Fatalf("%s: %v", sql, err)
	}
	return rows
}

func (w *world) connected(use func(*session.Session) error) error {
	s, err := w.engine.NewSession(map[string]string{"TimeZone": "UTC"})
	if err != nil {
		return err
	}
	defer s.Close()
	return use(s)
}

// execute runs one statement, and commits it unless it is in a block.
func execute(ctx context.Context, s *session.Session, sql string, c session.Client) error {
	statements, err := s.Parse(sql)
	if err == nil {
		_, err = s.Execute(ctx, statements[0], nil, c)
	}
	if err != nil {
		return err
	}
	return s.Sync(ctx, c)
}

// A client keeps rows as COPY's text would have them.
type client struct {
	session.Client
	input string
	rows  []string
}

func (*client) Columns([]vector.Column, bool) error   { return nil }
func (*client) Notice(*sqlerr.Error) error            { return nil }
func (c *client) CopyIn(int, bool) (io.Reader, error) { return strings.NewReader(c.input), nil }

func (c *client) Rows(b *vector.Batch) error {
	values := make([]string, len(b.Columns))
	for row := range b.Len {
		for i, column := range b.Columns {
			if values[i] = null; !column.IsNull(row) {
				values[i] = form.Format(column, row, datetime.UTC)
			}
		}
		c.rows = append(c.rows, strings.Join(values, "\t"))
	}
	return nil
}
