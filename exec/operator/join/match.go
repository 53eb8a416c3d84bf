package join

import (
	"math"
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/vector"
)

// pairs puts rows of a batch from one input beside stored rows of the other.
// If rows or ids is empty, that input's columns are NULL.
type pairs struct {
	input     int
	batch     *vector.Batch
	rows, ids []int32
	weights   []int64 // empty means once each
}

func (p *pairs) len() int { return max(len(p.rows), len(p.ids)) }

func (p *pairs) reset(input int, batch *vector.Batch) *pairs {
	*p = pairs{input, batch, p.rows[:0], p.ids[:0], p.weights[:0]}
	return p
}

func (p *pairs) clear() { p.reset(p.input, p.batch) }

func (p *pairs) add(row, id int32) { p.rows, p.ids = append(p.rows, row), append(p.ids, id) }

func (p *pairs) weighByBatch() {
	if len(p.batch.Weights) > 0 {
		for _, row := range p.rows {
			p.weights = append(p.weights, p.batch.Weights[row])
		}
	}
}

func (p *pairs) weighByBoth(stored *chainedRows) {
	if !stored.weighted() {
		p.weighByBatch()
		return
	}
	for i, id := range p.ids {
		p.weights = append(p.weights, p.batch.Weight(int(p.rows[i]))*stored.weights[id])
	}
}

// keep leaves the pairs at the given places, which ascend.
func (p *pairs) keep(places []int32) {
	p.rows, p.ids = kit.KeptAt(p.rows, places), kit.KeptAt(p.ids, places)
	if len(p.weights) > 0 {
		p.weights = kit.KeptAt(p.weights, places)
	}
}

// A pairColumn is a place in one input's payload.
type pairColumn struct{ input, place int }

// pairColumns turns pairs into a batch.
type pairColumns struct {
	sources []pairColumn
	vectors []vector.Vector
	batch   vector.Batch
}

// rebind adds the columns that e reads, and returns it as an expression over them. e may be nil.
func (c *pairColumns) rebind(e *expr.Expr, locate func(column int) pairColumn) *expr.Expr {
	if e == nil {
		return nil
	}
	return e.Rewrite(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpColumn {
			return nil
		}
		source := locate(e.Index)
		if !slices.Contains(c.sources, source) {
			c.sources = append(c.sources, source)
		}
		return expr.Column(slices.Index(c.sources, source), e.Type)
	})
}

func (c *pairColumns) gather(inputs *[2]joinInput, p *pairs) *vector.Batch {
	if c.vectors == nil {
		c.vectors, c.batch.Columns = make([]vector.Vector, len(c.sources)), make([]*vector.Vector, len(c.sources))
	}
	c.batch.Len, c.batch.Weights = p.len(), p.weights
	eachOnce := len(p.rows) > 0 && slices.Equal(p.rows, vector.Identity(p.batch.Len)) // as when following a foreign key
	for i, source := range c.sources {
		dst, in := &c.vectors[i], &inputs[source.input]
		switch inBatch := source.input == p.input; {
		case inBatch && eachOnce:
			dst = p.batch.Columns[source.place]
		case inBatch && len(p.rows) > 0:
			dst.Gather(p.batch.Columns[source.place], p.rows)
		case !inBatch && len(p.ids) > 0:
			in.rows.gather(dst, source.place, p.ids)
		default:
			dst.Kind = in.kinds[source.place]
			for row := range dst.Resize(p.len()) {
				dst.SetNull(row)
			}
		}
		c.batch.Columns[i] = dst
	}
	return &c.batch
}

// A chainCursor is a row of the batch being matched, and its next candidate.
type chainCursor struct{ row, id int32 }

// match passes on every match of some numbered rows, in their order, a batch at a time. A batch may be empty.
func (j *joiner) match(input int, b *vector.Batch, take func(*pairs) error) error {
	j.seek(input, b)
	return j.sweep(math.MaxInt, take)
}

// seek sets a cursor for each numbered row that has candidates.
func (j *joiner) seek(input int, b *vector.Batch) {
	j.pairs.reset(input, b)
	stored, cursors := &j.inputs[1-input].rows, slices.Grow(j.cursors[:0], b.Len)
	for row, key := range keyNumbers(b) {
		if id := stored.first(key); id != noRow {
			cursors = append(cursors, chainCursor{int32(row), id})
		}
	}
	j.cursors = cursors
}

// sweep tries up to quota candidates of each cursor, and keeps the cursors that have more.
func (j *joiner) sweep(quota int, take func(*pairs) error) error {
	p, unfinished := &j.pairs, j.cursors[:0]
	p.rows, p.ids = slices.Grow(p.rows, len(j.cursors)), slices.Grow(p.ids, len(j.cursors))
	next := j.inputs[1-p.input].rows.next
	for _, c := range j.cursors {
		for tried := 0; c.id != noRow && tried < quota; tried++ {
			p.add(c.row, c.id)
			c.id = next[c.id]
			if len(p.ids) < vector.BatchRows {
				continue
			}
			if err := j.flush(take); err != nil {
				return err
			}
		}
		if c.id != noRow {
			unfinished = append(unfinished, c)
		}
	}
	j.cursors = unfinished
	return j.flush(take)
}

// flush passes on the candidates that meet the condition.
func (j *joiner) flush(take func(*pairs) error) error {
	p := &j.pairs
	if p.len() == 0 {
		return nil
	}
	defer p.clear()
	p.weighByBoth(&j.inputs[1-p.input].rows)
	if j.condition == nil {
		return take(p)
	}
	_, results, err := j.condition.Evaluate(j.tested.gather(&j.inputs, p))
	if err != nil {
		return err
	}
	if p.keep(j.condition.Kept()); p.len() > 0 {
		j.selected = results[0].Selected(j.selected)
		p.keep(j.selected)
	}
	return take(p)
}
