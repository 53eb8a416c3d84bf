package kafka

import (
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamsql/streamsql/connector/message"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A stretch is all the committed records that a partition has in [from, next), as columns.
type stretch struct {
	from, next     int64
	messages       []message.Message
	offsets, times []int64
}

// between returns the part that is in [from, limit).
func (s stretch) between(from, limit int64) stretch {
	first, _ := slices.BinarySearch(s.offsets, from)
	end, _ := slices.BinarySearch(s.offsets, limit)
	return stretch{from, limit, s.messages[first:end:end], s.offsets[first:end:end], s.times[first:end:end]}
}

// extended returns it with the stretch that follows it. It copies only if it has records of its own.
func (s stretch) extended(more stretch) stretch {
	if len(s.offsets) == 0 {
		more.from = s.from
		return more
	}
	return stretch{s.from, more.next, append(s.messages, more.messages...), append(s.offsets, more.offsets...), append(s.times, more.times...)}
}

var decompressor = kgo.DefaultDecompressor()

// parseStretch returns the records of a fetch from an offset.
func parseStretch(response *kmsg.FetchResponseTopicPartition, from int64) (stretch, error) {
	lender := slabs.Get().(*slab)
	defer lender.release()
	options := kgo.ProcessFetchPartitionOpts{Offset: from, IsolationLevel: kgo.ReadCommitted(), Pools: []kgo.Pool{lender}}
	part, next := kgo.ProcessFetchPartition(options, response, decompressor, nil)
	n := len(part.Records)
	s := stretch{from, next, make([]message.Message, n), make([]int64, n), make([]int64, n)}
	for i, r := range part.Records {
		s.messages[i], s.offsets[i], s.times[i] = message.Message{Key: r.Key, Value: r.Value}, r.Offset, datetime.FromTime(r.Timestamp)
	}
	return s, part.Err
}

// A slab lends the library its records for one fetch. They are larger than most messages, and would be most of the garbage.
type slab struct{ records []kgo.Record }

var slabs = sync.Pool{New: func() any { return new(slab) }}

func (s *slab) GetRecords(n int) []kgo.Record {
	if cap(s.records)-len(s.records) < n {
		s.records = make([]kgo.Record, 0, 2*cap(s.records)+n)
	}
	s.records = s.records[:len(s.records)+n]
	return slices.Clip(s.records[len(s.records)-n:])
}

func (s *slab) PutRecords([]kgo.Record) {}

func (s *slab) release() {
	clear(s.records)
	s.records = s.records[:0]
	slabs.Put(s)
}
