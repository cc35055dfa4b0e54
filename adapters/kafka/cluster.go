package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"jmsgate/adapters/kafka/internal/fetch"
)

const connectTimeout = 5 * time.Second

// cluster is a connection for administration, and the maker of further clients.
type cluster struct {
	Options
	common []kgo.Opt
	client *kgo.Client
	admin  *kadm.Client
	reader *fetch.Reader
	poller *kgo.Client
	// limits has the largest batch, an int, of each topic that was prepared.
	limits sync.Map
}

func connect(o Options) (*cluster, error) {
	c := &cluster{Options: o.withDefaults()}
	if err := errors.Join(c.checkPrefix(), c.configure()); err != nil {
		return nil, err
	}
	var err error
	if c.client, err = c.newClient(kgo.AllowIdempotentProduceCancellation()); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), min(c.Timeout, connectTimeout))
	defer cancel()
	if err = c.client.Ping(ctx); err == nil {
		c.poller, err = c.newClient()
	}
	if err != nil {
		c.client.Close()
		return nil, fmt.Errorf("cannot connect to Kafka at %s: %w", strings.Join(c.Brokers, ", "), err)
	}
	c.admin, c.reader = kadm.NewClient(c.client), fetch.NewReader(c.client, c.poller, c.Log)
	return c, nil
}

func (c *cluster) disconnect() {
	c.reader.Close()
	c.poller.Close()
	c.client.Close()
}

func (c *cluster) configure() error {
	if len(c.Brokers) == 0 {
		return errors.New("no Kafka broker is named")
	}
	c.common = []kgo.Opt{
		kgo.SeedBrokers(c.Brokers...), kgo.ClientID("jmsgate"), kgo.DisableClientMetrics(),
		kgo.DialTimeout(connectTimeout), kgo.BrokerMaxReadBytes(2 * largestBatch),
		kgo.MetadataMinAge(fetch.RetryPause), kgo.RetryBackoffFn(backoff), kgo.ConcurrentTransactionsBackoff(time.Millisecond),
		kgo.ProducerLinger(0), kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.RecordPartitioner(kgo.BasicConsistentPartitioner(partitioner)), kgo.ProducerBatchMaxBytesFn(c.batchLimit),
		kgo.MaxBufferedRecords(1 << 30), // Apply must not block, and its callers bound what is outstanding
	}
	if c.TLS != nil {
		c.common = append(c.common, kgo.DialTLSConfig(c.TLS))
	}
	if c.SASL == (SASL{}) {
		return nil
	}
	mechanism, err := c.SASL.mechanism()
	c.common = append(c.common, kgo.SASL(mechanism))
	return err
}

func (s SASL) mechanism() (sasl.Mechanism, error) {
	switch strings.ToUpper(s.Mechanism) {
	case "PLAIN":
		return plain.Auth{User: s.Username, Pass: s.Password}.AsMechanism(), nil
	case "SCRAM-SHA-256":
		return scram.Auth{User: s.Username, Pass: s.Password}.AsSha256Mechanism(), nil
	case "SCRAM-SHA-512":
		return scram.Auth{User: s.Username, Pass: s.Password}.AsSha512Mechanism(), nil
	}
	return nil, fmt.Errorf("the SASL mechanism %q is not PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512", s.Mechanism)
}

func (c *cluster) newClient(more ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(slices.Concat(c.common, more)...)
}

// backoff stays short, so that after an outage a gateway is heard from well before
// another would take it for dead.
func backoff(tries int) time.Duration {
	return min(time.Millisecond<<min(2*tries, 10), 250*time.Millisecond)
}

// partitioner hashes a key as Java clients do. Records without one all go to the
// first partition, which keeps each sender's in order whatever gateway it uses.
func partitioner(topic string) func(*kgo.Record, int) int {
	byKey := kgo.StickyKeyPartitioner(nil).ForTopic(topic)
	return func(r *kgo.Record, partitions int) int {
		if r.Key == nil {
			return 0
		}
		return byKey.Partition(r, partitions)
	}
}

func (c *cluster) batchLimit(topic string) int32 {
	if limit, ok := c.limits.Load(topic); ok {
		return int32(max(512, limit.(int)))
	}
	return defaultBatchLimit
}
