package e2e

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A broker is a Kafka cluster of the test's own, with a client.
type broker struct {
	t       testing.TB
	address string
	cluster *kfake.Cluster
	client  *kgo.Client
	admin   *kadm.Client
	// stop and start keep its data and address.
	stop, start func()
}

func startBroker(t testing.TB, options ...kfake.Opt) *broker {
	b, dir, port := &broker{t: t}, t.TempDir(), 0
	b.start = func() {
		var err error
		b.cluster, err = kfake.NewCluster(append([]kfake.Opt{kfake.Ports(port), kfake.DataDir(dir)}, options...)...)
		must(t, err)
		b.address = b.cluster.ListenAddrs()[0]
		address, err := net.ResolveTCPAddr("tcp", b.address)
		must(t, err)
		port = address.Port
	}
	b.stop = func() { b.cluster.Close() }
	b.start()
	t.Cleanup(b.stop)
	return b.connected()
}

func (b *broker) connected() *broker {
	b.client = b.newClient()
	b.admin = kadm.NewClient(b.client)
	return b
}

func (b *broker) newClient(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(b.address), kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	must(b.t, err)
	b.t.Cleanup(client.Close)
	return client
}

func (b *broker) createTopic(name string, partitions int32) {
	_, err := b.admin.CreateTopic(b.t.Context(), partitions, 1, nil, name)
	must(b.t, err)
}

// with returns a WITH list for a topic.
func (b *broker) with(topic string, more ...string) string {
	return fmt.Sprintf(" WITH (%s) ", strings.Join(append(more, "connector = 'kafka'", "brokers = '"+b.address+"'", "topic = '"+topic+"'"), ", "))
}

// records makes one of each "value" or "key => value". An empty value is a tombstone.
func records(topic string, partition int32, messages ...string) (made []*kgo.Record) {
	for _, message := range messages {
		r := &kgo.Record{Topic: topic, Partition: partition}
		if key, value, keyed := strings.Cut(message, " => "); keyed {
			r.Key, message = []byte(key), value
		}
		if made = append(made, r); message != "" {
			r.Value = []byte(message)
		}
	}
	return made
}

func (b *broker) produce(topic string, partition int32, messages ...string) {
	must(b.t, b.client.ProduceSync(b.t.Context(), records(topic, partition, messages...)...).FirstErr())
}

// consume returns all that has been committed to a topic, spelt as records takes it.
func (b *broker) consume(topic string) (messages []string) {
	ends, err := b.admin.ListCommittedOffsets(b.t.Context(), topic)
	must(b.t, err)
	unread := map[int32]int64{}
	ends.Each(func(end kadm.ListedOffset) {
		if must(b.t, end.Err); end.Offset > 0 {
			unread[end.Partition] = end.Offset
		}
	})
	client := b.newClient(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	defer client.Close()
	for ctx := testContext(b.t); len(unread) > 0; {
		fetches := client.PollFetches(ctx)
		must(b.t, fetches.Err())
		fetches.EachRecord(func(r *kgo.Record) {
			if r.Offset+1 >= unread[r.Partition] {
				delete(unread, r.Partition)
			}
			if r.Attrs.IsControl() {
				return
			}
			if messages = append(messages, string(r.Value)); r.Key != nil {
				messages[len(messages)-1] = fmt.Sprintf("%s => %s", r.Key, r.Value)
			}
		})
	}
	return messages
}
