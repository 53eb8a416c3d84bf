package operator

import (
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// These make a snapshot's operators paging.Drainable.

type drainWriter = func(input int, b *vector.Batch) error

func (*finalAggregate) CanDrain() bool { return true }

func (a *finalAggregate) Drain(write drainWriter) error {
	for ids := range vector.Ranges(a.groups.len()) {
		if err := write(0, a.groups.export(ids)); err != nil {
			return err
		}
	}
	return nil
}

func (*sort) CanDrain() bool { return true }

func (s *sort) Drain(write drainWriter) error { return drainRows(s.rows, write) }

func (*finalOver) CanDrain() bool { return true }

func (o *finalOver) Drain(write drainWriter) error { return drainRows(o.rows, write) }

func drainRows(all *vector.Batch, write drainWriter) error {
	var some vector.Batch
	for rows := range vector.Ranges(all.Len) {
		some.Gather(all, rows)
		if err := write(0, &some); err != nil {
			return err
		}
	}
	return nil
}

func (*topN) CanDrain() bool { return true }

func (t *topN) Drain(write drainWriter) error {
	t.Settle()
	return t.Save(true, func(_ int, b *vector.Batch) error { return write(0, b.Flattened()) })
}

// CanDrain is false once a right or full join has begun to note which rows have matched.
func (j *snapshotJoin) CanDrain() bool {
	return !j.built || j.Kind != plan.Right && j.Kind != plan.Full
}

func (j *snapshotJoin) Drain(write drainWriter) error {
	reader := joinReader{in: &j.inputs[rightInput], keys: j.keys}
	for ids := range vector.Ranges(reader.in.rows.len()) {
		reader.choose(ids, func(int32) (int64, bool) { return 1, true })
		if err := write(rightInput, reader.in.unpick(reader.picked())); err != nil {
			return err
		}
	}
	for _, b := range j.waiting {
		if err := write(leftInput, j.inputs[leftInput].unpick(b)); err != nil {
			return err
		}
	}
	return nil
}

// unpick turns picked rows back into the input's, with NULL in the columns that the join does not read.
func (in *joinInput) unpick(picked *vector.Batch) *vector.Batch {
	b := picked.With(make([]*vector.Vector, len(in.source)))
	for place, column := range in.columns {
		b.Columns[column] = picked.Columns[place]
	}
	for column, kind := range in.source {
		if b.Columns[column] == nil {
			b.Columns[column] = vector.New(kind)
			for range b.Len {
				b.Columns[column].AppendNull()
			}
		}
	}
	return &b
}
