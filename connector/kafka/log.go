package kafka

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamsql/streamsql/exec"
)

// A partition holds two fetches at most. Each is its share of fetchBudget, within limits, or else one batch of records.
const (
	fetchBudget   = 16 << 20
	smallestFetch = 32 << 10
	largestFetch  = 1 << 20
)

// A fetch that fails while leaders move is tried again after a pause.
const (
	fetchAttempts = 3
	fetchPause    = 100 * time.Millisecond
)

const readCommitted = 1

// A log reads one partition, and is best at reading it in order.
type log struct {
	*source
	partition int32
	leader    atomic.Int32
	// leaderEpoch makes a broker that no longer leads refuse a fetch. As a follower it would answer from what it has.
	leaderEpoch atomic.Int32
	start, end  atomic.Int64 // as last listed, or -1

	mu      sync.Mutex
	begun   bool
	current stretch
	ahead   chan fetched // nil unless what follows current is on its way
}

type fetched struct {
	stretch
	err error
}

func newLog(s *source, partition int32) *log {
	l := &log{source: s, partition: partition}
	l.leaderEpoch.Store(-1)
	l.start.Store(-1)
	l.end.Store(-1)
	return l
}

// read returns the records in [from, limit).
func (l *log) read(ctx context.Context, from, limit int64) (stretch, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	read := stretch{from: from}
	for l.begun = true; from < limit; from = l.current.next {
		if from < l.current.from || from >= l.current.next {
			if err := l.moveTo(ctx, from); err != nil {
				return stretch{}, err
			}
		}
		read = read.extended(l.current.between(from, limit))
	}
	if l.readAhead(); limit == l.current.next {
		l.current = stretch{from: limit, next: limit}
	}
	return read, nil
}

func (l *log) moveTo(ctx context.Context, from int64) error {
	ahead := l.ahead
	if l.ahead = nil; ahead != nil && from == l.current.next {
		select {
		case f := <-ahead:
			if f.err == nil {
				l.current = f.stretch
				return nil
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	next, err := l.fetchPatiently(ctx, from)
	if err == nil {
		l.current = next
	}
	return err
}

// grow notes a new end. So all partitions that have been read to theirs are fetched at once, and not in turn.
func (l *log) grow(end int64) {
	if l.end.Store(end); l.mu.TryLock() {
		defer l.mu.Unlock()
		l.readAhead()
	}
}

func (l *log) readAhead() {
	if from := l.current.next; l.begun && l.ahead == nil && from < l.end.Load() && l.ctx.Err() == nil {
		ahead := make(chan fetched, 1)
		l.ahead = ahead
		go func() {
			s, err := l.fetch(l.ctx, from, l.fetchBytes())
			ahead <- fetched{s, err}
		}()
	}
}

func (l *log) fetchBytes() int32 {
	logs, _ := l.known()
	return int32(min(max(fetchBudget/len(logs), smallestFetch), largestFetch))
}

func (l *log) fetchPatiently(ctx context.Context, from int64) (stretch, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for attempt := 1; ; attempt++ {
		s, err := l.fetch(ctx, from, l.fetchBytes())
		if err == nil {
			return s, nil
		}
		if attempt == fetchAttempts {
			return l.conclude(ctx, from, err)
		}
		time.Sleep(fetchPause)
		if _, err := l.refresh(ctx); err != nil {
			return s, l.outage(err)
		}
	}
}

// A void is the answer of a broker that has no batch from an offset, though its committed records end later.
type void struct{ end int64 }

func (void) Error() string { return "a fetch was answered with no records" }

// conclude says what an error means that has outlasted the attempts.
func (l *log) conclude(ctx context.Context, from int64, err error) (stretch, error) {
	if errors.Is(err, kerr.OffsetOutOfRange) {
		return stretch{}, exec.Gone("partition %d of topic %q no longer has offset %d", l.partition, l.topic, from).
			WithDetail("Kafka has deleted records that were yet to be read, or that recovery must read again.").
			WithHint("Create what reads it again. A stream with a retention keeps its own copy.")
	}
	// Compaction may remove a partition's last batches. Any other topic is slow to give its records, as from tiered storage.
	if empty, ok := errors.AsType[void](err); ok && empty.end > from && l.isCompacted(ctx) {
		return stretch{from: from, next: empty.end}, nil
	}
	return stretch{}, l.outage(err)
}

// fetch makes one request, which gives some progress or else an error.
func (l *log) fetch(ctx context.Context, from int64, maxBytes int32) (stretch, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	response, err := l.fetchRequest(maxBytes, map[int32]int64{l.partition: from}).RequestWith(ctx, l.kafka.Broker(int(l.leader.Load())))
	if err == nil {
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	if err != nil {
		return stretch{}, err
	}
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return stretch{}, errors.New("a fetch was answered with no partition")
	}
	answer := &response.Topics[0].Partitions[0]
	s, err := parseStretch(answer, from)
	if err == nil && len(answer.RecordBatches) == 0 {
		err = void{answer.LastStableOffset}
	} else if err == nil && s.next <= from {
		err = errors.New("a fetch was answered with no whole batch")
	}
	if sample := s.messages[:min(len(s.messages), 64)]; len(sample) > 0 {
		size := len(sample)
		for _, m := range sample {
			size += len(m.Value)
		}
		l.recordBytes.Store(int64(size / len(sample)))
	}
	return s, err
}

// fetchRequest lets the broker wait for a record, which some also take as the time that they may spend on reading it.
func (s *source) fetchRequest(maxBytes int32, offsets map[int32]int64) *kmsg.FetchRequest {
	request, topic := kmsg.NewPtrFetchRequest(), kmsg.NewFetchRequestTopic()
	logs, topicID := s.known()
	topic.Topic, topic.TopicID = s.topic, topicID
	for partition, offset := range offsets {
		p := kmsg.NewFetchRequestTopicPartition()
		p.Partition, p.FetchOffset, p.PartitionMaxBytes = partition, offset, maxBytes
		p.CurrentLeaderEpoch = logs[partition].leaderEpoch.Load()
		topic.Partitions = append(topic.Partitions, p)
	}
	request.ReplicaID, request.IsolationLevel, request.MaxBytes, request.Topics = -1, readCommitted, maxBytes, append(request.Topics, topic)
	request.MinBytes, request.MaxWaitMillis = 1, int32(longestWait.Milliseconds())
	return request
}
