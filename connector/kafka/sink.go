package kafka

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/streamsql/streamsql/connector/message"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/vector"
)

// A transaction is committed after longestTransaction even if more follows, well before the broker would abort it.
const (
	longestTransaction = 10 * time.Second
	transactionTimeout = time.Minute
	sendPatience       = 2 * patience
)

// lastExplicitCommit is the last version of TxnOffsetCommit that follows AddOffsetsToTxn, as every broker allows.
const lastExplicitCommit = 4

// A batch of records is as large as the topic allows, within what the library does, or else as brokers allow by default.
const (
	smallestBatch = 512
	usualBatch    = 1_000_012
	largestBatch  = 64 << 20
)

type sink struct {
	cluster
	layout message.Layout
	key    []int
	id     string // of its transactions, and of the group whose offset counts its deliveries
	// inOne keeps all records in the first partition. With no key, nothing else keeps a row's changes in order.
	inOne bool

	batchBytes             atomic.Int32
	kafka                  *kgo.Client // nil until Resume
	encodeKey, encodeValue message.Encoder
	began                  time.Time // zero outside a transaction
}

// NewSink checks the options, and connects to nothing.
func NewSink(given spec.Spec) (exec.RemoteSink, error) {
	s := &sink{layout: message.Layout{Columns: given.Columns, Zone: given.Zone}, id: "streamsql-" + given.Token}
	if err := s.apply(given.Options, map[string]option.Setter{"key": given.ColumnList(&s.key)}); err != nil {
		return nil, err
	}
	if given.Updating && s.key == nil && !s.format.Changes() {
		return nil, spec.ErrUpdating("a Kafka sink with no key").WithHint("Name the columns that identify a row in key, or use format = 'debezium-json'.")
	}
	s.inOne = given.Updating && s.key == nil
	return s, given.CheckNames()
}

// Key is nil for a format that spells out retractions, whose readers need them all.
func (s *sink) Key() []int {
	if s.format.Changes() {
		return nil
	}
	return s.key
}

// Resume starts a new producer, which fences the last and makes the broker end its transaction.
func (s *sink) Resume(ctx context.Context) (arrived int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, sendPatience)
	defer cancel()
	if err = s.connect(); err == nil {
		_, err = s.describe(ctx, s.kafka)
	}
	if err == nil {
		s.learnBatchBytes(ctx)
		err = s.makeEncoders(ctx)
	}
	if err == nil {
		err = persist(ctx, func() (err error) {
			if _, _, err = s.kafka.ProducerID(ctx); err == nil {
				arrived, err = s.lastCommitted(ctx)
			}
			return err
		})
	}
	return arrived, s.outage(err)
}

// persist repeats a request while its coordinator is being chosen, or is finishing an earlier transaction.
func persist(ctx context.Context, request func() error) error {
	for {
		err := request()
		if ctx.Err() != nil || !kerr.IsRetriable(err) && !errors.Is(err, kerr.ConcurrentTransactions) {
			return err
		}
		time.Sleep(fetchPause)
	}
}

func (s *sink) connect() (err error) {
	_ = s.Close() // it cannot fail
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(int16(kmsg.TxnOffsetCommit), lastExplicitCommit)
	s.batchBytes.Store(usualBatch)
	options := append(slices.Clip(s.client), kgo.TransactionalID(s.id), kgo.TransactionTimeout(transactionTimeout),
		kgo.DefaultProduceTopic(s.topic), kgo.MaxVersions(versions), kgo.ProducerBatchMaxBytesFn(func(string) int32 { return s.batchBytes.Load() }))
	if s.inOne {
		options = append(options, kgo.RecordPartitioner(kgo.ManualPartitioner()))
	}
	s.kafka, err = kgo.NewClient(options...)
	return err
}

// learnBatchBytes comes before the first record, when the library asks. It neither splits a batch that the broker
// refuses, nor sends a record over its own limit.
func (s *sink) learnBatchBytes(ctx context.Context) {
	if limit, err := strconv.Atoi(s.setting(ctx, s.kafka, "max.message.bytes")); err == nil {
		s.batchBytes.Store(int32(min(max(limit, smallestBatch), largestBatch)))
	}
}

func (s *sink) makeEncoders(ctx context.Context) (err error) {
	if s.encodeValue, err = s.format.NewEncoder(ctx, s.layout, s.topic+"-value"); err == nil && s.key != nil {
		s.encodeKey, err = s.format.NewKeyEncoder(ctx, s.layout.Pick(s.key), s.topic+"-key")
	}
	return err
}

func (s *sink) lastCommitted(ctx context.Context) (int64, error) {
	offsets, err := kadm.NewClient(s.kafka).FetchOffsets(kadm.RequireStable(ctx), s.id)
	if errors.Is(err, kerr.GroupIDNotFound) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	last, _ := offsets.Lookup(s.topic, 0)
	return max(last.At, 0), offsets.Error()
}

func (s *sink) Send(ctx context.Context, d exec.Delivery) (err error) {
	ctx, cancel := context.WithTimeout(ctx, sendPatience)
	defer cancel()
	ctx, stop := s.whileReachable(ctx)
	defer stop()
	if s.began.IsZero() {
		s.began, err = time.Now(), s.kafka.BeginTransaction()
	}
	if err == nil {
		err = s.produce(ctx, d.Rows)
	}
	if err == nil && (d.Last || time.Since(s.began) > longestTransaction) {
		s.began, err = time.Time{}, s.commit(ctx, d.Number)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return s.outage(err)
}

func (s *sink) produce(ctx context.Context, b *vector.Batch) error {
	records, keys, tombstones := make([]kgo.Record, b.Len), b.With(b.Pick(s.key, nil)), !s.format.Changes()
	text := make([]byte, 0, 4*b.Size())
	encode := func(encoder message.Encoder, b *vector.Batch, row int) []byte {
		start := len(text)
		text = encoder(text, b, row)
		return text[start:len(text):len(text)]
	}
	failed := make(chan error, 1)
	note := func(_ *kgo.Record, err error) {
		if err != nil && len(failed) == 0 { // the library makes these calls one at a time
			failed <- err
		}
	}
	for row := range records {
		if s.key != nil {
			records[row].Key = encode(s.encodeKey, &keys, row)
		}
		if b.Weight(row) > 0 || !tombstones {
			records[row].Value = encode(s.encodeValue, b, row)
		}
		s.kafka.Produce(ctx, &records[row], note)
	}
	if err := s.kafka.Flush(ctx); err != nil || len(failed) == 0 {
		return err
	}
	return <-failed
}

// whileReachable ends a context early if the cluster cannot be reached, as the library would go on producing for ever.
func (s *sink) whileReachable(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	client := s.kafka
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(retryPatience):
			}
			if _, err := s.describe(ctx, client); err != nil {
				cancel(err)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (s *sink) commit(ctx context.Context, number int64) error {
	producer, epoch, err := s.kafka.ProducerID(ctx)
	if err == nil {
		err = persist(ctx, func() error { return s.addGroup(ctx, producer, epoch) })
	}
	if err == nil {
		err = persist(ctx, func() error { return s.addNumber(ctx, producer, epoch, number) })
	}
	if err != nil {
		return err
	}
	return s.kafka.EndTransaction(ctx, kgo.TryCommit)
}

func (s *sink) addGroup(ctx context.Context, producer int64, epoch int16) error {
	request := kmsg.NewPtrAddOffsetsToTxnRequest()
	request.TransactionalID, request.ProducerID, request.ProducerEpoch, request.Group = s.id, producer, epoch, s.id
	response, err := request.RequestWith(ctx, s.kafka)
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(response.ErrorCode)
}

func (s *sink) addNumber(ctx context.Context, producer int64, epoch int16, number int64) error {
	request, topic, partition := kmsg.NewPtrTxnOffsetCommitRequest(), kmsg.NewTxnOffsetCommitRequestTopic(), kmsg.NewTxnOffsetCommitRequestTopicPartition()
	partition.Offset = number
	topic.Topic, topic.Partitions = s.topic, append(topic.Partitions, partition)
	request.TransactionalID, request.ProducerID, request.ProducerEpoch, request.Group = s.id, producer, epoch, s.id
	request.Topics = append(request.Topics, topic)
	response, err := request.RequestWith(ctx, s.kafka)
	if err != nil {
		return err
	}
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return errors.New("a commit was answered with no partition")
	}
	return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
}

// Close aborts an open transaction if it can, which would otherwise hold up the topic's readers until it times out.
func (s *sink) Close() error {
	if s.kafka == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), retryPatience)
	defer cancel()
	if !s.began.IsZero() && s.kafka.AbortBufferedRecords(ctx) == nil {
		_ = s.kafka.EndTransaction(ctx, kgo.TryAbort) // or else the next producer does
	}
	s.kafka.Close()
	s.kafka, s.began = nil, time.Time{}
	return nil
}
