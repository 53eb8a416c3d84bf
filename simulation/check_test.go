package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/session"
)

// check compares everything with the model. Nobody is writing.
func (w *world) check() {
	w.note("check")
	for _, v := range slices.Backward(w.views) { // the last first, while those behind it may be recovering
		if !v.lagging {
			w.checkView(v)
		}
	}
	w.clock.Advance(time.Second)
	w.mustAsk("FLUSH")
	for _, v := range w.views {
		if v.lagging {
			w.checkView(v)
		}
	}
	for _, t := range w.tables {
		w.checkRelation(t.name, func() ([]string, error) { return lines(t.rows, t.added), nil })
	}
	for _, name := range w.dropped {
		if _, err := w.ask("TABLE " + name); codeOf(err) != pgerrcode.UndefinedTable {
			w.Fatalf("%s was dropped, and reading it gives %v", name, err)
		}
	}
}

func (w *world) checkView(v *view) {
	w.checkRelation(v.name, func() ([]string, error) {
		if v.emit != onSignal {
			return w.ask(v.recompute)
		}
		if !v.known { // it depends on how much history there was, but may not change once it is shown
			v.emitted, v.known = w.mustAsk("TABLE "+v.name), true
		}
		return v.emitted, nil
	})
}

// checkRelation requires a scan, a read by key and the subscribers to have the expected rows or error.
func (w *world) checkRelation(name string, expected func() ([]string, error)) {
	rows, err := w.ask("TABLE " + name)
	want, failure := expected()
	if failure != nil && codeOf(failure) != pgerrcode.DivisionByZero || codeOf(err) != codeOf(failure) {
		w.Fatalf("%s gives the error %v, and its query %v", name, err, failure)
	}
	if err == nil && !slices.Equal(rows, want) {
		w.Fatalf("%s is wrong: %s", name, difference(rows, want))
	}
	column, key := w.rand.IntN(2), fmt.Sprint(w.rand.IntN(w.keys))
	if err == nil {
		sql := fmt.Sprintf("SELECT * FROM %s WHERE %s = %s", name, []string{"id", "k"}[column], key)
		matching := slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return strings.SplitN(row, "\t", 3)[column] != key })
		if got := w.mustAsk(sql); !slices.Equal(got, matching) {
			w.Fatalf("%s differs from a scan: %s", sql, difference(got, matching))
		}
	}
	for _, f := range w.followers {
		if f.relation == name {
			f.check(rows, err)
		}
	}
}

// audit compares a view with its query in one statement, which must read both at one epoch whatever is being written.
func (w *world) audit() errand {
	views := slices.DeleteFunc(slices.Clone(w.views), func(v *view) bool { return v.lagging })
	if len(views) == 0 {
		return nil
	}
	v := pick(w.rand, views...)
	sql := fmt.Sprintf("(TABLE %[1]s EXCEPT ALL %[2]s) UNION ALL (%[2]s EXCEPT ALL TABLE %[1]s)", v.name, v.recompute)
	return func() func() {
		var c client
		err := w.connected(func(s *session.Session) error { return execute(w.Context(), s, sql, &c) })
		if !w.isExcused(err) && codeOf(err) != pgerrcode.DivisionByZero && (err != nil || len(c.rows) > 0) {
			w.Errorf("%s: %v; %s", sql, err, difference(c.rows, nil))
		}
		return func() {}
	}
}

func difference(got, want []string) string {
	counts := map[string]int{}
	for _, row := range got {
		counts[row]++
	}
	for _, row := range want {
		counts[row]--
	}
	var odd []string
	for row, count := range counts {
		if count != 0 {
			odd = append(odd, fmt.Sprintf("%+d %.80q", count, row))
		}
	}
	slices.Sort(odd)
	return fmt.Sprintf("%d rows for %d, and %d differ: %s", len(got), len(want), len(odd), strings.Join(odd[:min(len(odd), 6)], ", "))
}
