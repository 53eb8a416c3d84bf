package engine

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// An event is a row of the stream. Times are whole seconds since 1970.
type event struct{ key, value, time, met int }

// A windowCase is a window function with its plain definition, and when its rows appear.
type windowCase struct {
	function string
	// windows returns those that hold a time. It is nil for a session.
	windows  func(time int) [][2]int
	gap      int
	early    bool
	lateness int
	distinct bool
}

func seconds(lengths ...int) (sql string) {
	for _, n := range lengths {
		sql += fmt.Sprintf(", INTERVAL '%d seconds'", n)
	}
	return sql
}

func floorTo(time, unit, offset int) int { return time - ((time-offset)%unit+unit)%unit }

func hopCase(function string, slide, size, offset int) windowCase {
	return windowCase{function: function, windows: func(time int) (windows [][2]int) {
		for start := floorTo(time, slide, offset); start+size > time; start -= slide {
			windows = append(windows, [2]int{start, start + size})
		}
		return windows
	}}
}

func cumulateCase(step, size, offset int) windowCase {
	return windowCase{function: "CUMULATE(s, ts" + seconds(step, size, offset) + ")", windows: func(time int) (windows [][2]int) {
		start := floorTo(time, size, offset)
		for end := start; end < start+size; {
			if end = min(end+step, start+size); end > time {
				windows = append(windows, [2]int{start, end})
			}
		}
		return windows
	}}
}

// drawCases returns every window function under every EMIT clause.
func drawCases(r *rand.Rand) (cases []windowCase) {
	for _, emit := range []windowCase{{}, {early: true}, {lateness: 1 + r.IntN(15)}} {
		slide, size, long, offset, gap := 1+r.IntN(6), 1+r.IntN(12), 20+r.IntN(30), r.IntN(21)-10, 1+r.IntN(6)
		for _, c := range []windowCase{
			hopCase("TUMBLE(s, ts"+seconds(size, offset)+")", size, size, offset),
			hopCase("HOP(s, ts"+seconds(slide, size, offset)+")", slide, size, offset),
			hopCase("HOP(s, ts"+seconds(2, long, offset)+")", 2, long, offset),
			cumulateCase(slide, long, offset),
			{function: "SESSION(s PARTITION BY k, ts" + seconds(gap) + ")", gap: gap},
		} {
			c.early, c.lateness, c.distinct = emit.early, emit.lateness, r.IntN(3) == 0
			cases = append(cases, c)
		}
	}
	return cases
}

func (c windowCase) sql() string {
	counted, emit := "v", ""
	if c.distinct {
		counted = "DISTINCT v"
	}
	if c.early {
		emit = "EMIT CHANGES"
	} else if c.lateness > 0 {
		emit = "EMIT ON WINDOW CLOSE ALLOWED LATENESS" + seconds(c.lateness)[1:]
	}
	return fmt.Sprintf(`SELECT k, extract(epoch FROM window_start)::int AS s, extract(epoch FROM window_end)::int AS e,
		count(%s), sum(v), max(v) FROM %s GROUP BY k, window_start, window_end %s`, counted, c.function, emit)
}

type group struct{ key, start, end int }

// groups applies the lateness rule, and puts each row that is left in its windows.
func (c windowCase) groups(events []event) map[group][]int {
	groups := map[group][]int{}
	if c.windows != nil {
		for _, e := range events {
			for _, w := range c.windows(e.time) {
				if w[1]+c.lateness > e.met {
					groups[group{e.key, w[0], w[1]}] = append(groups[group{e.key, w[0], w[1]}], e.value)
				}
			}
		}
		return groups
	}
	events = slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.time+c.lateness < e.met })
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(a.key-b.key, a.time-b.time) })
	for len(events) > 0 {
		values, n := []int{events[0].value}, 1
		for ; n < len(events) && events[n].key == events[0].key && events[n].time <= events[n-1].time+c.gap; n++ {
			values = append(values, events[n].value)
		}
		groups[group{events[0].key, events[0].time, events[n-1].time + c.gap}], events = values, events[n:]
	}
	return groups
}

func (c windowCase) recompute(events []event, watermark int) (rows []string) {
	for g, values := range c.groups(events) {
		if closed := g.end < watermark || g.end == watermark && c.windows != nil; !closed && !c.early {
			continue
		}
		count, sum := len(values), 0
		for _, v := range values {
			sum += v
		}
		if c.distinct {
			count = len(slices.Compact(slices.Sorted(slices.Values(values))))
		}
		rows = append(rows, fmt.Sprint(g.key, g.start, g.end, count, sum, slices.Max(values)))
	}
	slices.Sort(rows)
	return rows
}

// A feed inserts rows that are out of order, some of them late, and remembers what each met.
type feed struct {
	*rig
	keys, delay, clock, watermark int
	events                        []event
}

func newFeed(r *rig, keys int) *feed {
	f := &feed{rig: r, keys: keys, delay: r.rand.IntN(8), clock: -40, watermark: math.MinInt32}
	f.run("CREATE STREAM s (k int, v int, ts timestamptz, WATERMARK FOR ts AS ts -" + seconds(f.delay)[1:] + ")")
	return f
}

func (f *feed) insert(rows int) {
	values := make([]string, rows)
	for i := range values {
		if f.rand.IntN(f.keys) == 0 {
			f.clock += f.rand.IntN(4) + 60*(f.rand.IntN(50)/49)
		}
		e := event{f.rand.IntN(f.keys), f.rand.IntN(10), f.clock - f.rand.IntN(1+f.rand.IntN(25)), f.watermark}
		f.events, f.watermark = append(f.events, e), max(f.watermark, e.time-f.delay)
		values[i] = fmt.Sprintf("(%d, %d, %d)", e.key, e.value, e.time)
	}
	f.run("INSERT INTO s SELECT k, v, to_timestamp(t) FROM (VALUES " + strings.Join(values, ", ") + ") r (k, v, t)")
}

func (f *feed) expect(sql, what string, want []string) {
	f.tb.Helper()
	got := f.run(sql)
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			f.tb.Fatalf("%s\nat watermark %d, from row %d:\n got %q\nwant %q", what, f.watermark, i, got[i:min(i+5, len(got))], want[i:min(i+5, len(want))])
		}
	}
}

func TestWindowsMatchRecomputation(t *testing.T) {
	for seed := range uint64(16) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			keys, batch, rounds := 3, 12, 30
			if seed < 2 { // enough groups for closed ones to be compacted away
				keys, batch, rounds = 100, 1500, 10
			}
			f := newFeed(newRig(t, seed), keys)
			cases, created := drawCases(f.rand), 0
			for round := range rounds {
				for ; created < len(cases) && (f.rand.IntN(8) > 0 || round == rounds/2); created++ {
					f.run(fmt.Sprintf("CREATE MATERIALIZED VIEW v%d AS %s", created, cases[created].sql()))
				}
				if f.insert(1 + f.rand.IntN(batch)); f.rand.IntN(4) == 0 {
					f.restart()
				}
				for i, c := range cases[:created] {
					if seed >= 2 || round%3 == 0 {
						f.expect(fmt.Sprint("SELECT * FROM v", i), c.sql(), c.recompute(f.events, f.watermark))
					}
				}
			}
			f.run("FLUSH STREAM s")
			for i, c := range cases {
				f.expect(fmt.Sprint("SELECT * FROM v", i), c.sql(), c.recompute(f.events, math.MaxInt))
			}
			f.run("FLUSH STREAM s TO TIMESTAMPTZ '1980-01-01'")
			f.expect("SELECT DISTINCT state_rows FROM streamsql.views", "closed windows keep nothing", []string{"0"})
			for i := range f.events {
				f.events[i].met = math.MinInt32
			}
			for _, c := range cases[:len(cases)/3] {
				f.expect(c.sql(), "a snapshot of "+c.sql(), c.recompute(f.events, math.MaxInt))
			}
		})
	}
}

func TestCountWindowsMatchRecomputation(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f := newFeed(newRig(t, seed), 5)
			size, slide := 1+f.rand.IntN(6), 1+f.rand.IntN(6)
			query := fmt.Sprintf("SELECT k, window_id, sum(v) FROM COUNT_WINDOW(s PARTITION BY k, %d, %d) GROUP BY k, window_id", size, slide)
			f.run("CREATE MATERIALIZED VIEW v AS " + query + " EMIT FINAL")
			for range 12 {
				if f.insert(1 + f.rand.IntN(800)); f.rand.IntN(3) == 0 {
					f.restart()
				}
				want := recomputeCountWindows(f.events, size, slide)
				f.expect("SELECT * FROM v", query, want)
				f.expect(query, "a snapshot of "+query, want)
			}
		})
	}
}

func recomputeCountWindows(events []event, size, slide int) (rows []string) {
	byKey := map[int][]int{}
	for _, e := range events {
		byKey[e.key] = append(byKey[e.key], e.value)
	}
	for key, values := range byKey {
		for start := 0; start+size <= len(values); start += slide {
			sum := 0
			for _, v := range values[start : start+size] {
				sum += v
			}
			rows = append(rows, fmt.Sprint(key, start/slide, sum))
		}
	}
	slices.Sort(rows)
	return rows
}
