package kafka

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgerrcode"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A stride is about strideBytes of the records that have been seen, within limits.
const (
	strideBytes    = 256 << 10
	shortestStride = 4
	longestStride  = 8192
)

// An anchor is the topic as CREATE found it.
type anchor struct {
	TopicID [16]byte        // zero before Kafka 2.8
	Starts  map[int32]int64 `json:",omitempty"` // nil for the earliest
}

type source struct {
	cluster
	shape     shape
	stored    bool
	startFrom func(context.Context) (kadm.ListedOffsets, error) // nil for the earliest
	anchor    anchor

	kafka *kgo.Client
	admin *kadm.Client
	ctx   context.Context // ends at Close
	stop  context.CancelFunc
	bell  bell

	recordBytes atomic.Int64 // the mean of the last fetch, or zero

	mu      sync.Mutex
	topicID [16]byte
	logs    []*log // by partition
}

// NewSource checks the options, and connects to nothing.
func NewSource(given spec.Spec) (_ exec.Source, err error) {
	s := &source{stored: given.Stored, shape: shape{Spec: given}}
	setters := s.shape.setters()
	setters["start_from"] = s.setStart
	if err := s.apply(given.Options, setters); err != nil {
		return nil, err
	}
	if s.format.Changes() && given.Key == nil {
		return nil, sqlerr.New(pgerrcode.InvalidObjectDefinition, "format %q changes rows, so it needs a table with a primary key", s.format.Name)
	}
	if given.Anchor != nil {
		if err := json.Unmarshal(given.Anchor, &s.anchor); err != nil {
			return nil, err
		}
	}
	if s.kafka, err = kgo.NewClient(s.client...); err != nil {
		return nil, err
	}
	s.admin = kadm.NewClient(s.kafka)
	s.ctx, s.stop = context.WithCancel(context.Background())
	return s, nil
}

func (s *source) setStart(o option.Option) *sqlerr.Error {
	switch o.Value {
	case "earliest":
		return nil
	case "latest":
		s.startFrom = func(ctx context.Context) (kadm.ListedOffsets, error) {
			return s.admin.ListCommittedOffsets(ctx, s.topic)
		}
		return nil
	}
	at, err := datetime.ParseTimestampTZ([]byte(o.Value), s.shape.Zone)
	if err != nil || datetime.IsInfinite(at) {
		return o.Invalid().WithHint("Give 'earliest', 'latest' or a time.")
	}
	s.startFrom = func(ctx context.Context) (kadm.ListedOffsets, error) {
		return s.admin.ListOffsetsAfterMilli(ctx, max(datetime.ToTime(at+999).UnixMilli(), 0), s.topic)
	}
	return nil
}

// Anchor fixes where readers start, so that all have the same history.
func (s *source) Anchor(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	logs, err := s.refresh(ctx)
	if err == nil {
		err = s.refuseCompacted(ctx)
	}
	if s.anchor.TopicID = s.topicID; err == nil && s.startFrom != nil {
		var starts []int64
		starts, err = s.offsets(ctx, len(logs), s.startFrom)
		s.anchor.Starts = map[int32]int64{}
		for partition, start := range starts {
			s.anchor.Starts[int32(partition)] = start
		}
	}
	if err != nil {
		return nil, s.outage(err)
	}
	return json.Marshal(s.anchor)
}

// refuseCompacted keeps a replay from silently missing rows. A user who may not see the topic's settings is trusted.
func (s *source) refuseCompacted(ctx context.Context) error {
	if s.stored || !s.isCompacted(ctx) {
		return nil
	}
	return sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "topic %q is compacted, so its rows could not be read again after a crash", s.topic).
		WithHint("Read it into a table with a primary key, or give the stream a retention.")
}

func (s *source) isCompacted(ctx context.Context) bool {
	return strings.Contains(s.setting(ctx, s.kafka, "cleanup.policy"), "compact")
}

// refresh learns the partitions and their leaders.
func (s *source) refresh(ctx context.Context) ([]*log, error) {
	topic, err := s.describe(ctx, s.kafka)
	if err != nil {
		return nil, err
	}
	if known := s.anchor.TopicID; known != [16]byte{} && topic.TopicID != known {
		return nil, exec.Gone("topic %q has been deleted and created again", s.topic).WithHint("Create what reads it again.")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.topicID = topic.TopicID; len(s.logs) < len(topic.Partitions); {
		s.logs = append(s.logs, newLog(s, int32(len(s.logs))))
	}
	for _, p := range topic.Partitions {
		if p.Partition >= 0 && int(p.Partition) < len(s.logs) {
			s.logs[p.Partition].leader.Store(p.Leader)
			s.logs[p.Partition].leaderEpoch.Store(p.LeaderEpoch)
		}
	}
	return s.logs, nil
}

func (s *source) known() (logs []*log, topicID [16]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logs, s.topicID
}

// offsets returns one for each of the first n partitions.
func (s *source) offsets(ctx context.Context, n int, list func(context.Context) (kadm.ListedOffsets, error)) ([]int64, error) {
	listed, err := list(ctx)
	if err == nil {
		err = listed.Error()
	}
	offsets := make([]int64, n)
	for partition := 0; err == nil && partition < n; partition++ {
		found, ok := listed.Lookup(s.topic, int32(partition))
		if offsets[partition] = found.Offset; !ok || found.Offset < 0 {
			err = exec.Outage("partition %d of topic %q has no leader", partition, s.topic)
		}
	}
	return offsets, err
}

// List ends each partition before its first open transaction.
func (s *source) List(ctx context.Context) (exec.Listing, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	listing := exec.Listing{Endless: true}
	logs, err := s.refresh(ctx)
	if err == nil && slices.ContainsFunc(logs, func(l *log) bool { return l.start.Load() < 0 }) {
		err = s.findStarts(ctx, logs)
	}
	if err != nil {
		return listing, s.outage(err)
	}
	ends, err := s.offsets(ctx, len(logs), func(ctx context.Context) (kadm.ListedOffsets, error) {
		return s.admin.ListCommittedOffsets(ctx, s.topic)
	})
	if err != nil {
		return listing, s.outage(err)
	}
	for i, l := range logs {
		l.grow(ends[i])
		start := l.start.Load()
		listing.Partitions = append(listing.Partitions, exec.Partition{Name: strconv.Itoa(i), Start: start, End: max(start, ends[i]), Open: true})
	}
	listing.Stride = s.stride(ctx, logs)
	return listing, nil
}

func (s *source) findStarts(ctx context.Context, logs []*log) error {
	starts, err := s.offsets(ctx, len(logs), func(ctx context.Context) (kadm.ListedOffsets, error) {
		return s.admin.ListStartOffsets(ctx, s.topic)
	})
	for i := 0; err == nil && i < len(logs); i++ {
		logs[i].start.Store(max(starts[i], s.anchor.Starts[int32(i)]))
	}
	return err
}

// stride looks at the first records of some partition, unless it knows their size.
func (s *source) stride(ctx context.Context, logs []*log) int64 {
	if i := slices.IndexFunc(logs, func(l *log) bool { return l.start.Load() < l.end.Load() }); i >= 0 && s.recordBytes.Load() == 0 {
		_, _ = logs[i].fetch(ctx, logs[i].start.Load(), strideBytes) // reading meets the error too
	}
	if size := s.recordBytes.Load(); size > 0 {
		return min(max(strideBytes/size, shortestStride), longestStride)
	}
	return longestStride / 8
}

func (s *source) Close() error {
	s.stop()
	s.kafka.Close()
	s.bell.close()
	return nil
}
