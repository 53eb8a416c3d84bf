package aggregate

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/vector"
)

var edgeValues = map[vector.Kind]string{
	vector.Bool:            "t,f",
	vector.Int2:            "0,-1,32767,-32768",
	vector.Int4:            "0,-1,2147483647,-2147483648",
	vector.Int8:            "0,-1,9223372036854775807,-9223372036854775808",
	vector.Float4:          "0,-0,0.1,1e16,-1e16,3e38,1e-45,NaN,inf,-inf",
	vector.Float8:          "0,-0,0.1,1e16,-1e16,1e100,-1e100,1.7e308,-1.7e308,5e-324,1e-170,NaN,inf,-inf",
	vector.Numeric:         "0,0.00,1,1.0,1.00,-1.50,-1.5,1e30,-1e30,1.00000000000000000000,1e-70,144115188075855871,NaN,inf,-inf",
	vector.Text:            ",a,ab,b,é",
	vector.Date:            "2020-01-01,1999-01-01,infinity,-infinity",
	vector.Timestamp:       "2020-01-01,1999-01-01,infinity,-infinity",
	vector.TimestampTZ:     "2020-01-01,1999-01-01,infinity,-infinity",
	vector.Interval:        "1 day,24 hours,1 mon,30 days,-1 day,0,170000000 years,infinity,-infinity",
	vector.OID:             "0,1,4294967295",
	vector.Inet:            "1.2.3.4,1.2.3.4/8,0.0.0.0/0,::1",
	vector.Time:            "00:00,12:00,24:00",
	vector.UUID:            "00000000000000000000000000000000,00ff0000000000000000000000000001",
	vector.Bytea:           `,\x00,\x0000,\x0001,\x01,\xff`,
	vector.Char:            ", ,a,a ,a\t,b",
	vector.JSONB:           `null,[],[[]],[1],[1.0],[1;2],{},{"a":1},{"aa":0;"b":[]},{"a":0;"c":0},"","a",1,1.0,-2,true,false`,
	vector.Numeric.Array(): "{},{NULL},{1},{1.0},{1;NULL},{1;2},{1e30},{-1}",
	vector.Text.Array():    `{},{""},{"";""},{a},{a;b},{ab},{NULL}`,
	fractions:              "{},{0;0.5;NULL;1},{0.3}",
}

var manyKinds = []vector.Kind{vector.Numeric, vector.Text, vector.UUID, vector.JSONB}

// randomValues returns a source of a few edge values among many ordinary ones.
func randomValues(r *rand.Rand, kind vector.Kind) func() string {
	edges := strings.Split(edgeValues[kind], ",")
	r.Shuffle(len(edges), func(i, j int) { edges[i], edges[j] = edges[j], edges[i] })
	edges = append(edges[:r.IntN(len(edges)+1)], "null")
	return func() string {
		switch {
		case r.IntN(3) == 0:
		case kind.IsInteger() || kind == vector.Text || kind == vector.Interval:
			return strconv.Itoa(r.IntN(400) - 200)
		case kind.IsFloat() || kind == vector.Numeric:
			return strconv.FormatFloat(r.NormFloat64()*10, 'f', r.IntN(3), 64)
		}
		return edges[r.IntN(len(edges))]
	}
}

func allSpecs() (specs []Spec) {
	for _, f := range Functions() {
		kinds := manyKinds[:1]
		if slices.Contains(f.Args, vector.Record) { // it has no text to be read from
			continue
		}
		if slices.Contains(f.Args, AnyKind) {
			kinds = manyKinds
		}
		for i, kind := range kinds {
			args := f.kindsFor([]vector.Kind{kind, kind})
			if f.Args != nil && f.Args[0] == AnyArray {
				args[0] = kind.Array()
			}
			for mode := range 4 {
				spec := Spec{Name: f.Name, Args: args, Distinct: mode&1 != 0, Retractable: mode&2 != 0}
				if i%2 == 0 && !spec.Distinct {
					spec.Order, spec.OrderKinds = []vector.SortKey{{Column: len(args), Descending: true}}, []vector.Kind{vector.Interval}
				}
				specs = append(specs, spec)
			}
		}
	}
	return specs
}

// history returns random changes to a few groups, and fills remaining with the rows that each is left with.
func history(r *rand.Rand, spec Spec, remaining [][]row) (changes []row) {
	var sources []func() string
	for _, kind := range spec.given() {
		sources = append(sources, randomValues(r, kind))
	}
	retractions := r.IntN(8)
	for range r.IntN(1 << r.IntN(10)) {
		group := r.Int32N(int32(len(remaining)))
		if rows := remaining[group]; spec.Retractable && len(rows) > 0 && r.IntN(10) < retractions {
			i := r.IntN(len(rows))
			changes = append(changes, row{group, rows[i].args, -1})
			remaining[group] = slices.Delete(rows, i, i+1)
			continue
		}
		change := row{group: group, weight: []int64{1, 1, 1, 1, 1, 1, 0, 3}[r.IntN(8)]}
		for _, source := range sources {
			change.args = append(change.args, source())
		}
		changes = append(changes, change)
		for range change.weight {
			remaining[group] = append(remaining[group], row{0, change.args, 1})
		}
	}
	return changes
}

// scatter feeds changes in random order and batches through workers, and returns the owner that combined them.
func scatter(t *testing.T, r *rand.Rand, spec Spec, changes []row, groups []int32) Accumulator {
	accs := []Accumulator{spec.New(), spec.New(), spec.New()}
	for _, acc := range accs {
		acc.Resize(len(groups))
		add(t, acc, spec.given(), changes[:len(changes)/8])
		acc.Resize(0)
		acc.Resize(len(groups))
	}
	owner := accs[0]
	r.Shuffle(len(changes), func(i, j int) { changes[i], changes[j] = changes[j], changes[i] })
	for batch := range slices.Chunk(changes, 1+r.IntN(40)) {
		add(t, accs[r.IntN(len(accs))], spec.given(), batch)
		move(spec, accs[r.IntN(len(accs))], owner, groups[r.IntN(len(groups)):])
		result(spec, owner, 0) // reading must change nothing
	}
	for _, worker := range accs[1:] {
		move(spec, worker, owner, groups)
	}
	return owner
}

func TestResultDependsOnlyOnTheRowsThatRemain(t *testing.T) {
	groups := vector.Identity(3)
	for i, spec := range allSpecs() {
		for seed := range uint64(12) {
			r := rand.New(rand.NewPCG(seed, uint64(i)))
			remaining := make([][]row, len(groups))
			owner := scatter(t, r, spec, history(r, spec, remaining), groups)
			plain := spec
			plain.Retractable = false
			for group, rows := range remaining {
				if got, want := result(spec, owner, int32(group)), compute(t, plain, rows); got != want {
					t.Fatalf("%+v, seed %d: got %s, want %s from %v", spec, seed, got, want, rows)
				}
			}
		}
	}
}

func TestFloatsAreRoundedOnce(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		var rows []row
		var sum, squares big.Rat
		spread := 1 << r.IntN(10)
		for range 1 + r.IntN(60) {
			f := math.Ldexp(r.NormFloat64(), r.IntN(spread)-spread/2)
			rows = append(rows, row{0, []string{fmt.Sprint(f)}, 1})
			x := new(big.Rat).SetFloat64(f)
			sum.Add(&sum, x)
			squares.Add(&squares, x.Mul(x, x))
		}
		perRow := big.NewRat(1, int64(len(rows)))
		mean := new(big.Rat).Mul(&sum, perRow)
		variance := squares.Sub(squares.Mul(&squares, perRow), mean.Mul(mean, mean))
		for name, exact := range map[string]*big.Rat{"sum": &sum, "var_pop": variance} {
			spec := Spec{Name: name, Args: []vector.Kind{vector.Float8}}
			got, _ := strconv.ParseFloat(result(spec, scatter(t, r, spec, rows, []int32{0}), 0), 64)
			if want, _ := exact.Float64(); got != want {
				t.Fatalf("%s, seed %d: got %v, want %v", name, seed, got, want)
			}
		}
	}
}

func TestExtremesAndDistinctFollowTheKindsOrder(t *testing.T) {
	for kind := range edgeValues {
		for seed := range uint64(20) {
			next, compare := randomValues(rand.New(rand.NewPCG(seed, 0)), kind), kind.Comparer()
			values := vector.New(kind)
			var rows []row
			for range 5 << (seed % 6) {
				if text := next(); text != "null" {
					rows = append(rows, row{0, []string{text}, 1})
					appendText(t, values, text)
				}
			}
			order := func(i, j int32) int { return compare(values, int(i), values, int(j)) }
			sorted := slices.SortedFunc(slices.Values(vector.Identity(len(rows))), order)
			unique := slices.CompactFunc(sorted, func(i, j int32) bool { return order(i, j) == 0 })
			spec := Spec{Name: "count", Args: []vector.Kind{kind}, Distinct: true, Retractable: true}
			if got := compute(t, spec, rows); got != strconv.Itoa(len(unique)) {
				t.Fatalf("%s, seed %d: %s distinct values, want %d", kind, seed, got, len(unique))
			}
			if len(unique) == 0 {
				continue
			}
			for name, want := range map[string]int32{"any_value": unique[0], "last": unique[len(unique)-1], "max": unique[len(unique)-1]} {
				if _, err := Resolve(name, spec.Args); err != nil {
					continue
				}
				spec.Name = name
				appendText(t, values, compute(t, spec, rows))
				if order(int32(values.Len()-1), want) != 0 {
					t.Fatalf("%s(%s), seed %d: want %v", name, kind, seed, rows[want].args)
				}
			}
		}
	}
}

func TestRowsComeBackUnchanged(t *testing.T) {
	spec := Spec{Name: "rows", Args: []vector.Kind{vector.Int8, vector.Text, vector.Numeric, vector.Interval, vector.Float8}}
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 0))
		remaining := make([][]row, 2)
		keeper := scatter(t, r, spec, history(r, spec, remaining), vector.Identity(2)).(RowKeeper)
		got, want := vector.NewBatch(spec.Args), vector.NewBatch(spec.Args)
		got.Len, want.Len = keeper.AppendRows(1, got.Columns), len(remaining[1])
		for _, r := range remaining[1] {
			for i, column := range want.Columns {
				appendText(t, column, r.args[i])
			}
		}
		if !slices.Equal(sortedLines(got), sortedLines(want)) {
			t.Fatalf("seed %d: got %v, want %v", seed, sortedLines(got), sortedLines(want))
		}
	}
}

func TestSketchesStayCloseAndAgreeUnderRetraction(t *testing.T) {
	for _, n := range []int{10, 5000, 9000, 80000} {
		values, groups := vector.New(vector.Float8), make([]int32, n+100)
		for i := range groups {
			values.AppendFloat(float64(i + 1))
		}
		half := &vector.Vector{Kind: vector.Float8, Words: slices.Repeat([]int64{floatWord(0.5)}, len(groups))}
		surplus := slices.Concat(make([]int64, n), slices.Repeat([]int64{-1}, 100))
		for name, want := range map[string]float64{"approx_count_distinct": float64(n), "approx_percentile": float64(n / 2)} {
			args := []*vector.Vector{values, half}
			spec := Spec{Name: name, Args: byName[name][0].kindsFor([]vector.Kind{vector.Float8})}
			snapshot, owner := spec.New(), spec.New()
			spec.Retractable = true
			view := spec.New()
			for _, acc := range []Accumulator{snapshot, owner, view} {
				acc.Resize(1)
			}
			view.Add(groups, args, nil)
			view.Add(groups, args, surplus)
			spec.Retractable = false
			for _, alternate := range [][]int64{{0, 1}, {1, 0}} {
				snapshot.Add(groups[:n], args, slices.Repeat(alternate, n/2))
				move(spec, snapshot, owner, groups[:1])
			}
			text := result(spec, owner, 0)
			if got, _ := strconv.ParseFloat(text, 64); math.Abs(got/want-1) > 0.02 || result(spec, view, 0) != text {
				t.Errorf("%s of %d rows: got %s, and %s in a view, want about %v", name, n, text, result(spec, view, 0), want)
			}
		}
	}
}

func TestDistinctCountsAgreeWithCountDistinct(t *testing.T) {
	for kind := range edgeValues {
		for seed := range uint64(20) {
			r, spec, remaining := rand.New(rand.NewPCG(seed, 0)), DistinctCounts(kind, 3), make([][]row, 2)
			got := result(spec, scatter(t, r, spec, history(r, spec, remaining), vector.Identity(2)), 1)
			var counts []string
			for filter := 1; filter < len(spec.Args); filter++ {
				var passed []row
				for _, r := range remaining[1] {
					if r.args[filter] == "t" {
						passed = append(passed, row{0, r.args[:1], 1})
					}
				}
				counts = append(counts, compute(t, Spec{Name: "count", Args: spec.Args[:1], Distinct: true}, passed))
			}
			if want := "{" + strings.Join(counts, ",") + "}"; got != want {
				t.Fatalf("%s, seed %d: got %s, want %s", kind, seed, got, want)
			}
		}
	}
}

func TestEstimatedStatisticsAgreeWithExactOnes(t *testing.T) {
	statistics, sure := []statistic{covariance(yy, spread{true, true}), covariance(xy, spread{}), correlation, determination, slope, intercept}, 0
	for seed := range uint64(6000) {
		r := rand.New(rand.NewPCG(seed, 0))
		kinds, stat := []vector.Kind{vector.Float8, vector.Float8}, statistics[int(seed)%len(statistics)]
		s, rows := newFloatStatistic(stat)(Spec{Args: kinds}).(*floatStatistic), vector.NewBatch(kinds)
		rows.Len = 1 + r.IntN(6)
		for _, column := range rows.Columns {
			mean, size := math.Ldexp(float64(r.IntN(3)), r.IntN(40)), math.Ldexp(1, r.IntN(1<<r.IntN(11))*(r.IntN(3)-1))
			for range rows.Len {
				column.AppendFloat(size * (mean + float64(r.IntN(20))/10))
			}
		}
		s.Resize(1)
		s.Add(make([]int32, rows.Len), rows.Columns, nil)
		got, gotOK := stat.value(s.momentsOf(0, true))
		want, wantOK := stat.value(s.momentsOf(0, false))
		if gotOK && math.IsNaN(got) {
			continue
		}
		if sure++; gotOK != wantOK || gotOK && floatWord(got) != floatWord(want) {
			t.Fatalf("seed %d: got %v, %t, want %v, %t", seed, got, gotOK, want, wantOK)
		}
	}
	if sure < 2000 {
		t.Errorf("only %d estimates were sure", sure)
	}
}
