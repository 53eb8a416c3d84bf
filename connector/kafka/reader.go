package kafka

import (
	"context"
	"fmt"
	"strconv"

	"github.com/streamsql/streamsql/connector/message"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

type reader struct {
	*source
	decoder message.Decoder
	fillers []*filler // for each needed column; nil if it is in the messages

	partition string
	number    int32
	// loaded is the last fetch that reached the log, and records the part of it that was last asked for.
	loaded, records stretch
	origins         []int32
	result          vector.Batch
}

func (s *source) NewReader(needed []int) exec.SourceReader {
	r := &reader{source: s}
	layout, places := s.shape.layout()
	var decoded []int
	for _, position := range needed {
		filler := s.shape.newFiller(position)
		if r.fillers = append(r.fillers, filler); filler == nil {
			decoded = append(decoded, places[position])
		}
	}
	r.decoder = s.format.NewDecoder(layout, decoded)
	return r
}

func (r *reader) Fetch(ctx context.Context, partition string, from, limit int64) (int64, error) {
	if partition != r.partition || from < r.loaded.from || limit > r.loaded.next {
		r.partition, r.loaded = partition, stretch{}
		l, err := r.logNamed(ctx, partition)
		if err != nil {
			return 0, err
		}
		if r.loaded, err = l.read(ctx, from, limit); err != nil {
			return 0, err
		}
		r.number = l.partition
	}
	r.records = r.loaded.between(from, limit)
	return limit, nil
}

func (s *source) logNamed(ctx context.Context, name string) (*log, error) {
	partition, err := strconv.Atoi(name)
	logs, _ := s.known()
	if err == nil && partition >= len(logs) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		logs, err = s.refresh(ctx)
	}
	if err != nil {
		return nil, s.outage(err)
	}
	if partition >= len(logs) {
		return nil, exec.Outage("topic %q has no partition %d", s.topic, partition)
	}
	return logs[partition], nil
}

func (r *reader) Decode(ctx context.Context) (*vector.Batch, error) {
	rows, fault := r.decoder.Decode(ctx, r.records.messages)
	if fault != nil {
		return nil, r.explain(fault)
	}
	r.origins, r.result = rows.Origins, rows.With(r.result.Columns[:0])
	decoded := rows.Columns
	for _, filler := range r.fillers {
		if filler == nil {
			r.result.Columns, decoded = append(r.result.Columns, decoded[0]), decoded[1:]
			continue
		}
		filler.values.Reset()
		for _, origin := range rows.Origins {
			if err := filler.add(filler.values, r, origin); err != nil {
				return nil, r.explain(&message.Fault{Err: sqlerr.From(err), Message: int(origin), Column: filler.column})
			}
		}
		r.result.Columns = append(r.result.Columns, filler.values)
	}
	return &r.result, nil
}

func (r *reader) explain(fault *message.Fault) error {
	if fault.Column != "" {
		return fault.Err.WithWhere("%s, column %s", r.locate(fault.Message), fault.Column)
	}
	return fault.Err.WithWhere("%s", r.locate(fault.Message))
}

func (r *reader) locate(record int) string {
	return fmt.Sprintf("topic %q, partition %s, offset %d", r.topic, r.partition, r.records.offsets[record])
}

func (r *reader) Locate(row int) string { return r.locate(int(r.origins[row])) }

func (r *reader) Fetched() (values []byte) {
	for _, m := range r.records.messages {
		values = append(values, m.Value...)
	}
	return values
}

func (r *reader) Close() error { return nil }
