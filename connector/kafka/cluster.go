// Package kafka reads and writes Kafka topics.
//
// The source is in no consumer group. The engine keeps its offsets and chooses which partition to read, so it
// fetches by offset, one request ahead. The sink writes in transactions, each of which also commits the number of
// its last delivery, as the offset of a group of its own.
package kafka

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/streamsql/streamsql/connector/message"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
)

const (
	// patience bounds a request that has no answer, and retryPatience the library's retries of one that fails.
	patience      = 10 * time.Second
	retryPatience = time.Second
)

// A cluster is the options that the source and the sink share.
type cluster struct {
	topic  string
	format *message.Format
	client []kgo.Opt
}

type security struct {
	tls                       bool
	ca, certificate, key      string
	mechanism, user, password string
}

func (c *cluster) apply(options []option.Option, own map[string]option.Setter) (err error) {
	var brokers string
	var s security
	setters := map[string]option.Setter{
		"brokers": option.String(&brokers), "topic": option.String(&c.topic),
		"tls": option.Flag(&s.tls), "tls_ca": option.String(&s.ca), "tls_certificate": option.String(&s.certificate), "tls_key": option.String(&s.key),
		"mechanism": option.OneOf(&s.mechanism, "plain", "scram-sha-256", "scram-sha-512"),
		"user":      option.String(&s.user), "password": option.String(&s.password),
	}
	maps.Copy(setters, own)
	if c.format, err = message.Apply(options, setters); err != nil {
		return err
	}
	seeds := strings.Fields(strings.ReplaceAll(brokers, ",", " "))
	switch {
	case len(seeds) == 0:
		return option.Missing("brokers").WithHint("Name some, such as brokers = 'kafka1:9092, kafka2:9092'.")
	case c.topic == "":
		return option.Missing("topic")
	}
	c.client = []kgo.Opt{kgo.SeedBrokers(seeds...), kgo.ClientID("streamsql"), kgo.RetryTimeout(retryPatience), kgo.DisableClientMetrics()}
	if err := errors.Join(c.useTLS(s), c.useSASL(s)); err != nil {
		return err
	}
	if err := kgo.ValidateOpts(c.client...); err != nil {
		return errOption("%v", err)
	}
	return nil
}

func errOption(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidParameterValue, format, args...)
}

func (c *cluster) useTLS(s security) error {
	if !s.tls {
		if s.ca+s.certificate+s.key != "" {
			return errOption("tls_ca, tls_certificate and tls_key require tls = true")
		}
		return nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if s.ca != "" {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(s.ca)) {
			return errOption("tls_ca has no certificate").WithHint("Give the PEM text itself, not the name of a file.")
		}
	}
	if s.certificate+s.key != "" {
		pair, err := tls.X509KeyPair([]byte(s.certificate), []byte(s.key))
		if err != nil {
			return errOption("tls_certificate and tls_key are not a pair in PEM: %v", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	c.client = append(c.client, kgo.DialTLSConfig(config))
	return nil
}

func (c *cluster) useSASL(s security) error {
	switch login := (scram.Auth{User: s.user, Pass: s.password}); {
	case s.mechanism+s.user+s.password == "":
	case s.mechanism == "" || s.user == "" || s.password == "":
		return errOption("SASL needs all of mechanism, user and password").WithHint("The mechanism is 'plain', 'scram-sha-256' or 'scram-sha-512'.")
	case s.mechanism == "plain":
		c.client = append(c.client, kgo.SASL(plain.Auth{User: s.user, Pass: s.password}.AsMechanism()))
	case s.mechanism == "scram-sha-256":
		c.client = append(c.client, kgo.SASL(login.AsSha256Mechanism()))
	default:
		c.client = append(c.client, kgo.SASL(login.AsSha512Mechanism()))
	}
	return nil
}

// describe asks afresh which partitions the topic has, and who leads them.
func (c *cluster) describe(ctx context.Context, client *kgo.Client) (*kmsg.MetadataResponseTopic, error) {
	request, topic := kmsg.NewPtrMetadataRequest(), kmsg.NewMetadataRequestTopic()
	topic.Topic = &c.topic
	request.Topics = append(request.Topics, topic)
	response, err := client.RequestCachedMetadata(ctx, request, time.Nanosecond) // later requests use what it caches
	if err != nil {
		return nil, err
	}
	if len(response.Topics) != 1 {
		return nil, kerr.UnknownTopicOrPartition
	}
	return &response.Topics[0], kerr.ErrorForCode(response.Topics[0].ErrorCode)
}

// setting returns one of the topic's, or nothing to a user who may not see them.
func (c *cluster) setting(ctx context.Context, client *kgo.Client, name string) string {
	resources, _ := kadm.NewClient(client).DescribeTopicConfigs(ctx, c.topic)
	for _, resource := range resources {
		if i := slices.IndexFunc(resource.Configs, func(c kadm.Config) bool { return c.Key == name }); i >= 0 {
			return resource.Configs[i].MaybeValue()
		}
	}
	return ""
}

// outage returns nil for nil. Anything that Kafka refuses may yet be put right there, so all is retried.
func (c *cluster) outage(err error) error {
	if _, ours := errors.AsType[*sqlerr.Error](err); ours || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	switch {
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		return exec.Outage("Kafka has no topic %q", c.topic)
	case errors.Is(err, context.DeadlineExceeded):
		return exec.Outage("Kafka does not answer for topic %q", c.topic)
	}
	return exec.Outage("cannot use Kafka topic %q: %v", c.topic, err)
}
