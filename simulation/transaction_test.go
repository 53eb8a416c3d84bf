package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/session"
)

// A transaction is some statements, and the rows that they leave in the tables that they may write.
type transaction struct {
	statements []statement
	after      map[*table][]row // no slice in it is changed in place

	err          error
	cut, excused bool // as of when it ended
}

type statement struct {
	sql, input string
	refusal    string   // the SQLSTATE that it must get
	rows       []string // what it must return
}

func newTransaction(tables []*table) *transaction {
	tx := &transaction{after: map[*table][]row{}}
	for _, t := range tables {
		tx.after[t] = t.rows
	}
	return tx
}

func (tx *transaction) add(format string, args ...any) *statement {
	tx.statements = append(tx.statements, statement{sql: fmt.Sprintf(format, args...)})
	return &tx.statements[len(tx.statements)-1]
}

// transaction draws a statement by itself, or a block.
func (w *world) transaction(tables []*table) *transaction {
	tx := newTransaction(tables)
	if len(tables) == 1 && w.rand.IntN(4) > 0 {
		pick(w.rand, w.change, w.change, w.change, w.change, w.change, w.change, w.blunder)(tx, tables[0])
		return tx
	}
	before := maps.Clone(tx.after)
	tx.add("BEGIN")
	for range 1 + w.rand.IntN(3) {
		t := pick(w.rand, tables...)
		if w.change(tx, t); w.rand.IntN(4) == 0 {
			saved := maps.Clone(tx.after)
			tx.add("SAVEPOINT s")
			pick(w.rand, w.change, w.blunder)(tx, t)
			tx.add("ROLLBACK TO s")
			tx.after = saved
		}
		if w.rand.IntN(4) == 0 {
			tx.add("%s", t.selectRows()).rows = lines(tx.after[t], "")
		}
	}
	if tx.add("%s", pick(w.rand, "COMMIT", "COMMIT", "COMMIT", "COMMIT", "ROLLBACK")).sql == "ROLLBACK" {
		tx.after = before
	}
	return tx
}

func (w *world) change(tx *transaction, t *table) {
	if t.stream || len(tx.after[t]) == 0 {
		w.insert(tx, t)
		return
	}
	pick(w.rand, w.insert, w.insert, w.upsert, w.update, w.update, w.delete)(tx, t)
}

func (w *world) insert(tx *transaction, t *table) {
	w.insertRows(tx, t, w.newRows(t, 1+w.rand.IntN(w.batch)))
}

func (w *world) insertRows(tx *transaction, t *table, rows []row) {
	tx.after[t] = slices.Concat(tx.after[t], rows)
	if w.rand.IntN(2) == 0 {
		tx.addCopy(t, rows)
	} else {
		tx.addInsert(t, rows)
	}
}

func (tx *transaction) addCopy(t *table, rows []row) *statement {
	var input strings.Builder
	for _, r := range rows {
		input.WriteString(r.String() + "\n")
	}
	s := tx.add("COPY %s (%s, ts) FROM STDIN -- ids %d to %d", t.name, columns, rows[0].id, rows[len(rows)-1].id)
	s.input = input.String()
	return s
}

func (tx *transaction) addInsert(t *table, rows []row) *statement {
	values := make([]string, len(rows))
	for i, r := range rows {
		values[i] = strings.Replace(fmt.Sprintf("(%d, %d, %d, '%s', '%s')", r.id, r.k, r.v, r.note, r.ts), ", -1,", ", NULL,", 1)
	}
	return tx.add("INSERT INTO %s (%s, ts) VALUES %s", t.name, columns, strings.Join(values, ", "))
}

// upsert goes back over the latest ids.
func (w *world) upsert(tx *transaction, t *table) {
	if !t.keyed {
		w.update(tx, t)
		return
	}
	n := 1 + w.rand.IntN(w.batch)
	t.lastID -= w.rand.IntN(min(n, t.lastID) + 1)
	rows := w.newRows(t, n)
	tx.addInsert(t, rows).sql += " ON CONFLICT (id) DO UPDATE SET (k, v, note, ts) = (excluded.k, excluded.v, excluded.note, excluded.ts)"
	tx.after[t] = append(slices.DeleteFunc(slices.Clone(tx.after[t]), func(r row) bool { return r.id >= rows[0].id }), rows...)
}

// where draws a condition that a key can answer, or one that needs a scan.
func (w *world) where(t *table) (string, func(row) bool) {
	id, k, every := 1+w.rand.IntN(t.lastID), w.rand.IntN(w.keys), 1+w.rand.IntN(4)
	switch w.rand.IntN(4) {
	case 0:
		return fmt.Sprint("id = ", id), func(r row) bool { return r.id == id }
	case 1:
		return fmt.Sprint("k = ", k), func(r row) bool { return r.k == k }
	}
	return fmt.Sprintf("id %% %d = %d", every, id%every), func(r row) bool { return r.id%every == id%every }
}

func (w *world) update(tx *transaction, t *table) {
	condition, holds := w.where(t)
	dk, dv := w.rand.IntN(2), w.rand.IntN(50)
	tx.add("UPDATE %s SET k = (k + %d) %% %d, v = (v + %d) %% 50 WHERE %s", t.name, dk, w.keys, dv, condition)
	rows := slices.Clone(tx.after[t])
	for i, r := range rows {
		if !holds(r) {
			continue
		}
		if rows[i].v = (r.v + dv) % 50; r.k >= 0 {
			rows[i].k = (r.k + dk) % w.keys
		}
	}
	tx.after[t] = rows
}

func (w *world) delete(tx *transaction, t *table) {
	condition, holds := w.where(t)
	tx.add("DELETE FROM %s WHERE %s", t.name, condition)
	tx.after[t] = slices.DeleteFunc(slices.Clone(tx.after[t]), holds)
}

// blunder adds a statement that fails at its last row.
func (w *world) blunder(tx *transaction, t *table) {
	rows := w.newRows(t, 1+w.rand.IntN(w.batch))
	if t.keyed && len(tx.after[t]) > 0 {
		tx.addInsert(t, append(rows, pick(w.rand, tx.after[t]...))).refusal = pgerrcode.UniqueViolation
		return
	}
	s := tx.addCopy(t, rows)
	s.input, s.refusal = s.input+"x"+rows[0].String()+"\n", pgerrcode.InvalidTextRepresentation
}

// attempt may run on any goroutine.
func (w *world) attempt(tx *transaction) {
	tx.err = w.connected(func(s *session.Session) error {
		for _, st := range tx.statements {
			c := &client{input: st.input}
			err := execute(w.Context(), s, st.sql, c)
			if err != nil && codeOf(err) != st.refusal {
				return fmt.Errorf("%.200s: %w", st.sql, err)
			}
			slices.Sort(c.rows)
			if (codeOf(err) != st.refusal || !slices.Equal(c.rows, st.rows)) && !w.disk.cut.Load() {
				w.Errorf("%.200s: wanted SQLSTATE %q and got %v; %s", st.sql, st.refusal, err, difference(c.rows, st.rows))
			}
		}
		return nil
	})
	tx.cut, tx.excused = w.disk.cut.Load(), w.isExcused(tx.err)
}

// settle sends a transaction again until it has committed. One that failed must have left nothing,
// and one that met a cut all or nothing.
func (w *world) settle(tx *transaction) {
	for ; tx.err != nil || tx.cut; w.attempt(tx) {
		if !tx.excused && codeOf(tx.err) != pgerrcode.SerializationFailure {
			w.Fatal(tx.err)
		}
		w.note("not acknowledged: %v", tx.err)
		all, nothing, found := true, true, ""
		for t, after := range tx.after {
			rows := w.mustAsk(t.selectRows())
			all, nothing = all && slices.Equal(rows, lines(after, "")), nothing && slices.Equal(rows, lines(t.rows, ""))
			found += fmt.Sprintf("\n%s, against before: %s", t.name, difference(rows, lines(t.rows, "")))
		}
		if all && (tx.cut || nothing) {
			break
		}
		if !nothing {
			w.Fatalf("a transaction is not whole, or an earlier one is lost (cut: %t, error: %v)%s", tx.cut, tx.err, found)
		}
		if !tx.cut && tx.excused {
			w.restart()
		}
	}
	for t, after := range tx.after {
		t.rows = after
	}
}
