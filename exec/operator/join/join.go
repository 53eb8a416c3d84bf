// Package join has the operators that pair the rows of two inputs: plain, lookup, interval and ASOF joins.
//
// All keep rows by key, in chains. A snapshot's join stores its right input and streams the left, a view's keeps both and
// revises its results, and one by time frees what the watermark has passed. Package plan says what each gives.
package join

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

const leftInput, rightInput = 0, 1

// A joiner is what every join has: the rows of each input by key, and the means to pair others with them.
//
// An input's payload is the columns that the condition or the result reads. Its rows take two forms:
//
//	picked:    key ... | payload ...           as they are buffered and saved
//	numbered:  payload ... | the key's number  as they are stored and matched
type joiner struct {
	*plan.Join
	keys   *keytable.Table // of both inputs, so one probe finds a row's own chain and its matches
	inputs [2]joinInput

	condition      *kit.Evaluator // over the tested columns, or nil
	tested, result pairColumns

	cursors  []chainCursor
	pairs    pairs
	selected []int32

	keyIDs                         []int32
	keyColumn                      vector.Vector
	picked, withoutNulls, numbered vector.Batch
}

type joinInput struct {
	source   []vector.Kind // of the input
	columns  []int         // of the input, that make a picked row
	required []int         // the places in a picked row at which a NULL rules out any match
	time     int           // its place in the payload, if the join is by time
	kinds    []vector.Kind // of a numbered row
	rows     chainedRows
}

// New returns the operator of a plain join.
func New(env *kit.Env, n *plan.Node, op *plan.Join) (exec.Operator, error) {
	j, err := newJoiner(env, n, op)
	switch {
	case err != nil:
		return nil, err
	case op.Mode == plan.Once:
		return newSnapshotJoin(j), nil
	}
	return newSymmetricJoin(env, j), nil
}

func joinedKinds(env *kit.Env, n *plan.Node) (left, right []vector.Kind) {
	return env.Graph.Nodes[n.From[leftInput].Node].Kinds, env.Graph.Nodes[n.From[rightInput].Node].Kinds
}

// newJoiner takes, for a join by time, the time column of each input.
func newJoiner(env *kit.Env, n *plan.Node, op *plan.Join, times ...int) (*joiner, error) {
	left, right := joinedKinds(env, n)
	j := &joiner{Join: op, keys: keytable.New(left[:len(op.NullsMatch)])}
	if condition := j.layOut(left, right, times); condition != nil {
		e, err := kit.NewEvaluator(env, condition)
		if err != nil {
			return nil, err
		}
		j.condition = &e
	}
	return j, nil
}

// layOut chooses the payloads, and returns the condition as it reads the tested columns.
func (j *joiner) layOut(left, right []vector.Kind, times []int) *expr.Expr {
	keys := len(j.NullsMatch)
	for input, kinds := range [][]vector.Kind{left, right} {
		in := &j.inputs[input]
		in.source, in.columns, in.kinds = kinds, make([]int, keys, keys+len(kinds)), make([]vector.Kind, 0, len(kinds)+1)
		for key := range keys {
			if in.columns[key] = key; !j.NullsMatch[key] {
				in.required = append(in.required, key)
			}
		}
	}
	places := make([]int, len(left)+len(right)) // in the payload, plus one
	locate := func(column int) pairColumn {
		input, kinds, own := leftInput, left, column
		if column >= len(left) {
			input, kinds, own = rightInput, right, column-len(left)
		}
		if in := &j.inputs[input]; places[column] == 0 {
			in.columns, in.kinds = append(in.columns, own), append(in.kinds, kinds[own])
			places[column] = len(in.kinds)
		}
		return pairColumn{input, places[column] - 1}
	}
	j.result.sources = make([]pairColumn, len(j.Columns))
	for i, column := range j.Columns {
		j.result.sources[i] = locate(column)
	}
	condition := j.tested.rebind(j.Condition, locate)
	for input, column := range times {
		in := &j.inputs[input]
		in.time = locate(column).place
		in.required = append(in.required, keys+in.time)
	}
	for input := range j.inputs {
		j.inputs[input].kinds = append(j.inputs[input].kinds, vector.Int8)
	}
	return condition
}

// givesPairs is false for the joins that only choose among the left rows.
func (j *joiner) givesPairs() bool { return j.Kind != plan.Semi && j.Kind != plan.Anti }

// givesUnmatched says whether an input's rows that have no match are in the result.
func (j *joiner) givesUnmatched(input int) bool {
	if input == leftInput {
		return j.Kind == plan.Left || j.Kind == plan.Full || j.Kind == plan.Anti
	}
	return j.Kind == plan.Right || j.Kind == plan.Full
}

func (j *joiner) pick(input int, b *vector.Batch) *vector.Batch {
	j.picked = vector.Batch{Columns: b.Pick(j.inputs[input].columns, j.picked.Columns), Len: b.Len, Weights: b.Weights}
	return &j.picked
}

// matchable returns the picked rows that no NULL rules out. The others need no state, and are dealt with here.
func (j *joiner) matchable(input int, b *vector.Batch, out exec.Emitter) (*vector.Batch, error) {
	var nulls vector.Bitmap
	for _, place := range j.inputs[input].required {
		nulls.Union(b.Columns[place].Nulls)
	}
	if !nulls.Any() {
		return b, nil
	}
	payload := b.With(b.Columns[len(j.NullsMatch):])
	unmatched := j.pairs.reset(input, &payload)
	j.selected = j.selected[:0]
	for row := range int32(b.Len) {
		if nulls.Has(int(row)) {
			unmatched.rows = append(unmatched.rows, row)
		} else {
			j.selected = append(j.selected, row)
		}
	}
	j.withoutNulls.Gather(b, j.selected)
	if !j.givesUnmatched(input) {
		return &j.withoutNulls, nil
	}
	unmatched.weighByBatch()
	return &j.withoutNulls, j.emit(unmatched, out)
}

// number turns picked rows into numbered ones. Unless they are to be stored, a new key is left absent.
func (j *joiner) number(b *vector.Batch, toStore bool) *vector.Batch {
	keys, payload := b.Columns[:len(j.NullsMatch)], b.Columns[len(j.NullsMatch):]
	if toStore {
		j.keyIDs = j.keys.Insert(keys, b.Len, j.keyIDs)
	} else {
		j.keyIDs = j.keys.Find(keys, b.Len, j.keyIDs)
	}
	j.keyColumn.Kind = vector.Int8
	words := j.keyColumn.Resize(b.Len)
	for row, id := range j.keyIDs {
		words[row] = int64(id)
	}
	columns := slices.Grow(j.numbered.Columns[:0], len(payload)+1)
	j.numbered = b.With(append(append(columns, payload...), &j.keyColumn))
	return &j.numbered
}

// emit gives the result's columns of some pairs, which may be none.
func (j *joiner) emit(p *pairs, out exec.Emitter) error {
	if p.len() == 0 {
		return kit.Interruption(out)
	}
	b := j.result.gather(&j.inputs, p)
	b.Weights = unlessAllOne(b.Weights)
	return out.Emit(b)
}

// unlessAllOne keeps append-only rows free of weights.
func unlessAllOne(weights []int64) []int64 {
	if slices.ContainsFunc(weights, func(weight int64) bool { return weight != 1 }) {
		return weights
	}
	return nil
}
