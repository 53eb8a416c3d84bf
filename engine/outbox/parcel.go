package outbox

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// parcelBytes is how much of a backlog is netted at once, unless one epoch has more.
const parcelBytes = 16 << 20

// A parcel is what a run of epochs comes to. Each segment is a delivery.
type parcel struct {
	before   int64 // the number of the delivery before its first
	through  storage.Epoch
	segments []*storage.Segment
}

func (p parcel) last() int64 { return p.before + int64(len(p.segments)) }

func errAhead(arrived, last int64) error {
	return sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "the sink's destination has had %d deliveries, but only %d were sent", arrived, last).
		WithDetail("Another copy of this data directory has been writing to it.").WithHint("Drop the sink, and create it again.")
}

// pack makes the next parcel from the finished epochs, unless rows are failing, and returns the last that it has looked at.
func (o *Outbox) pack(finished storage.Epoch, key []int) (storage.Epoch, error) {
	through := min(finished, o.reach())
	if o.flow.Failure(through) != nil {
		if through = finished; o.flow.Failure(through) != nil {
			o.Update(func(p *progress) { p.blocked = through })
			return through, nil
		}
	}
	retracted, added, err := o.rows.Net(o.parcel.through, through)
	if err != nil {
		return 0, err
	}
	w := o.store.NewWriter(through, window.Start)
	if err := writeRetracted(w, retracted, added, key); err != nil {
		return 0, err
	}
	if err := each(added, w.Write); err != nil {
		return 0, err
	}
	if segments := w.Take(); len(segments) > 0 {
		return through, o.save(parcel{o.parcel.last(), through, segments})
	}
	o.parcel.through = through // a restart would find nothing in these epochs again
	return through, nil
}

// reach returns the epoch at which the backlog has filled a parcel, or storage.Never.
func (o *Outbox) reach() storage.Epoch {
	var bytes int64
	for _, segment := range o.rows.Log.Segments() {
		if segment.Last <= o.parcel.through {
			continue
		}
		if bytes += segment.Bytes; bytes >= parcelBytes {
			return segment.Last
		}
	}
	return storage.Never
}

// writeRetracted leaves out the rows whose key, if there is one, an added row has.
func writeRetracted(w *storage.Writer, retracted, added []relation.Chunk, key []int) error {
	var replaced *keytable.Table
	var ids []int32
	if key != nil && slices.ContainsFunc(retracted, func(c relation.Chunk) bool { return c.Len > 0 }) {
		err := each(added, func(b *vector.Batch) error {
			keys := b.With(b.Pick(key, nil))
			if replaced == nil {
				replaced = keytable.NewExact(keys.Kinds()) // the other end may tell 1.0 from 1.00
			}
			ids = replaced.Insert(keys.Columns, b.Len, ids)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return each(retracted, func(b *vector.Batch) error {
		rows := slices.Clone(vector.Identity(b.Len))
		if replaced != nil {
			ids = replaced.Find(b.Pick(key, nil), b.Len, ids)
			rows = slices.DeleteFunc(rows, func(row int32) bool { return ids[row] != keytable.Absent })
		}
		var gone vector.Batch
		gone.Gather(b, rows)
		gone.Weights = slices.Repeat([]int64{-1}, gone.Len)
		return w.Write(&gone)
	})
}

func each(chunks []relation.Chunk, visit func(*vector.Batch) error) error {
	for _, chunk := range chunks {
		b, err := chunk.Read()
		if err == nil && b.Len > 0 {
			err = visit(&vector.Batch{Columns: b.Columns, Len: b.Len})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
