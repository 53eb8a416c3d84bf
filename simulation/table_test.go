package simulation

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	null = `\N`
	// columns are what every table, stream and view starts with, so that any query fits any of them.
	columns = "id, k, v, note"
	// delay is no whole number of seconds, so that no row or window is exactly at a watermark.
	delay = "INTERVAL '3.5 seconds'"
)

var firstEvent = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// A table is the model of a table or a stream.
type table struct {
	name          string
	stream, keyed bool
	added         string // the values of the columns that have been added, each after a tab
	lastID        int
	rows          []row
}

type row struct {
	id, k, v int // k is NULL if it is negative
	note, ts string
}

func (r row) String() string {
	k := null
	if r.k >= 0 {
		k = strconv.Itoa(r.k)
	}
	return strconv.Itoa(r.id) + "\t" + k + "\t" + strconv.Itoa(r.v) + "\t" + r.note + "\t" + r.ts
}

// lines returns rows as ask does.
func lines(rows []row, suffix string) []string {
	all := make([]string, len(rows))
	for i, r := range rows {
		all[i] = r.String() + suffix
	}
	slices.Sort(all)
	return all
}

func (t *table) selectRows() string { return "SELECT " + columns + ", ts FROM " + t.name }

func (w *world) createTable(stream bool) {
	t := &table{name: w.newName("t"), stream: stream, keyed: !stream && w.rand.IntN(4) > 0}
	more := ""
	if stream {
		more = ", WATERMARK FOR ts AS ts - " + delay
	} else if t.keyed {
		more = ", PRIMARY KEY (id)"
	}
	w.define(fmt.Sprintf("CREATE %s IF NOT EXISTS %s (id int, k int, v bigint, note text, ts timestamp%s)", t.noun(), t.name, more))
	w.tables = append(w.tables, t)
}

// newRows come a second apart, out of order by less than the delay. A few are too late for any window.
func (w *world) newRows(t *table, n int) []row {
	rows := make([]row, n)
	for i := range rows {
		t.lastID++
		second := t.lastID - w.rand.IntN(4)
		if w.rand.IntN(30) == 0 {
			second = -3600
		}
		rows[i] = row{
			id: t.lastID, k: w.rand.IntN(w.keys+1) - 1, v: w.rand.IntN(50),
			note: strings.Repeat(string(rune('a'+w.rand.IntN(26))), w.rand.IntN(w.width)),
			ts:   firstEvent.Add(time.Duration(second) * time.Second).Format(time.DateTime),
		}
	}
	return rows
}
