package simulation

import (
	"fmt"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/session"
)

// A view is the model of a materialized view.
type view struct {
	name string
	query
	// emitted is what one that waits for a signal must show, if known is set.
	emitted []string
	known   bool
}

// Each definition can be repeated, so one that a fault may have undone is just sent again.
func (w *world) define(sql string) {
	w.note("%s", sql)
	w.mustAsk(sql)
}

// definition returns the errand of a statement. It calls done if that takes effect.
// A view may be refused because its rows fail. If an earlier try may have made it, it calls unsure instead.
func (w *world) definition(sql string, done, unsure func()) errand {
	return func() func() {
		w.note("%s", sql)
		disk := w.disk
		err := w.connected(func(s *session.Session) error { return execute(w.Context(), s, sql, new(client)) })
		excused := w.isExcused(err)
		return func() {
			if excused || codeOf(err) == pgerrcode.SerializationFailure {
				_, err = w.ask(sql)
			}
			switch {
			case err == nil:
				done()
			case codeOf(err) != pgerrcode.DivisionByZero || unsure == nil:
				w.Fatalf("%s: %v", sql, err)
			case excused || disk != w.disk:
				unsure()
			}
		}
	}
}

func (w *world) createView() errand {
	v := &view{name: w.newName("v"), query: w.drawQuery(w.views, true)}
	return w.definition(fmt.Sprintf("CREATE MATERIALIZED VIEW IF NOT EXISTS %s AS %s %s", v.name, v.sql, v.emit),
		func() { w.views = append(w.views, v) }, func() { w.drop("MATERIALIZED VIEW", v.name) })
}

func (w *world) replaceView() errand {
	if len(w.views) == 0 {
		return w.createView()
	}
	i := w.rand.IntN(len(w.views))
	v := w.views[i]
	q := w.drawQuery(w.views[:i], v.lagging)
	return w.definition(fmt.Sprintf("CREATE OR REPLACE MATERIALIZED VIEW %s AS %s %s", v.name, q.sql, q.emit), func() {
		v.query, v.known = q, false
		w.unfollow(w.downstream(v.name))
	}, func() { w.drop("MATERIALIZED VIEW", v.name) })
}

func (w *world) dropView() errand {
	if len(w.views) == 0 {
		return w.createView()
	}
	name := pick(w.rand, w.views...).name
	return w.definition("DROP MATERIALIZED VIEW IF EXISTS "+name+" CASCADE", func() { w.forget(name) }, nil)
}

func (w *world) createIndex() errand {
	var names []string
	for _, t := range w.tables {
		if !t.stream {
			names = append(names, t.name)
		}
	}
	for _, v := range w.views {
		names = append(names, v.name)
	}
	sql := fmt.Sprintf("CREATE INDEX IF NOT EXISTS %s ON %s (%s)", w.newName("i"), pick(w.rand, names...), pick(w.rand, "id", "k"))
	return w.definition(sql, func() {}, func() {})
}

func (w *world) addColumn() errand {
	t, value := pick(w.rand, w.tables...), w.rand.IntN(100)
	return w.definition(fmt.Sprintf("ALTER %s %s ADD COLUMN IF NOT EXISTS %s int DEFAULT %d", t.noun(), t.name, w.newName("c"), value),
		func() { t.added += fmt.Sprint("\t", value) }, nil)
}

func (t *table) noun() string {
	if t.stream {
		return "STREAM"
	}
	return "TABLE"
}

// renewTable drops a table with its views, and makes another of its kind.
func (w *world) renewTable() {
	t := pick(w.rand, w.tables...)
	w.drop(t.noun(), t.name)
	w.createTable(t.stream)
}

func (w *world) drop(noun, name string) {
	w.define(fmt.Sprintf("DROP %s IF EXISTS %s CASCADE", noun, name))
	w.forget(name)
}

func (w *world) forget(name string) {
	gone := w.downstream(name)
	w.tables = slices.DeleteFunc(w.tables, func(t *table) bool { return t.name == name })
	w.views = slices.DeleteFunc(w.views, func(v *view) bool { return slices.Contains(gone, v.name) })
	w.dropped = append(w.dropped, gone...)
	w.unfollow(gone)
}

// downstream returns a relation and the views that read it, directly or not.
func (w *world) downstream(name string) []string {
	names := []string{name}
	for _, v := range w.views {
		if slices.ContainsFunc(v.reads, func(read string) bool { return slices.Contains(names, read) }) {
			names = append(names, v.name)
		}
	}
	return names
}

// signal may be sent twice, which emits the same.
func (w *world) signal() {
	w.define("INSERT INTO tick VALUES (1)")
	for _, v := range w.views {
		if v.emit == onSignal {
			v.emitted, v.known = w.mustAsk(v.recompute), true
		}
	}
}
