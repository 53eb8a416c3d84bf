package relation

import (
	"slices"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// scanRevised is Scan for a log that has both retractions and a retention. It is added up first, and then cut.
func scanRevised(columns []int, lookup *plan.Lookup, layers []Layer) ([]Chunk, error) {
	cut, err := layers[0].CutAt(layers[0].Epoch)
	if err != nil {
		return nil, err
	}
	chunks, err := scanLayers(append(slices.Clip(columns), cut.column), lookup, layers)
	return mapChunks(chunks, func(b *vector.Batch) *vector.Batch {
		return cut.keep(b.Columns[len(columns)], new(b.With(b.Columns[:len(columns)])))
	}), err
}

// unexpired leaves out of chunks of whole rows those that a revised log has lost by an epoch.
func (r *Relation) unexpired(chunks []Chunk, epoch storage.Epoch) ([]Chunk, error) {
	if !r.retention.revised {
		return chunks, nil
	}
	cut, err := r.CutAt(epoch)
	return mapChunks(chunks, func(b *vector.Batch) *vector.Batch { return cut.keep(b.Columns[cut.column], b) }), err
}

// isOverdue reports whether a revised log has gone a whole retention without being compacted, as of horizon.
func (r *Relation) isOverdue(horizon func() storage.Epoch) bool {
	if !r.retention.revised {
		return false
	}
	cut, err := r.CutAt(r.Log.Boundary(horizon()))
	segments := r.Log.Segments()
	return err == nil && len(segments) > 0 && segments[0].Watermark < cut.from
}

// shed is unexpired for compaction, which reads one chunk at a time. One expired row stays, hidden, for IsCut to find.
func (r *Relation) shed(chunks []Chunk, epoch storage.Epoch) ([]Chunk, error) {
	cut, err := r.CutAt(epoch)
	hasWitness := false
	return mapChunks(chunks, func(b *vector.Batch) *vector.Batch {
		times := b.Columns[cut.column]
		kept := cut.keep(times, b)
		if !hasWitness && kept.Len < b.Len {
			hasWitness = true
			witness := new(vector.Batch)
			witness.Gather(b, []int32{int32(slices.Index(times.Words, slices.Min(times.Words)))})
			kept.AppendAll(witness)
		}
		return kept
	}), err
}

func mapChunks(chunks []Chunk, change func(*vector.Batch) *vector.Batch) []Chunk {
	changed := make([]Chunk, len(chunks))
	for i, chunk := range chunks {
		changed[i] = Chunk{chunk.Len, func() (*vector.Batch, error) {
			b, err := chunk.Read()
			if err != nil {
				return nil, err
			}
			return change(b), nil
		}}
	}
	return changed
}
