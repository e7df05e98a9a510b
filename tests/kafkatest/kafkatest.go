// Package kafkatest gives tests a Kafka cluster and a schema registry: franz-go's fakes on
// loopback or, with LOOKBACK_TEST_KAFKA=host:port, that broker.
package kafkatest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/installed"
)

// Cluster is the brokers of one test.
type Cluster struct {
	// Brokers is the value of the option of that name.
	Brokers string
	// Fake is nil for a real broker.
	Fake *kfake.Cluster
	// Login is what the test's own clients need to get in.
	Login []kgo.Opt

	producer *kgo.Client
}

// Start returns the broker that LOOKBACK_TEST_KAFKA names, or else a fake.
func Start(tb testing.TB) *Cluster {
	if brokers := os.Getenv("LOOKBACK_TEST_KAFKA"); brokers != "" {
		return &Cluster{Brokers: brokers}
	}
	return StartFake(tb)
}

// StartFake is for a test that must configure or break its cluster.
func StartFake(tb testing.TB, options ...kfake.Opt) *Cluster {
	tb.Helper()
	fake, err := kfake.NewCluster(options...)
	harness.Check(tb, err)
	tb.Cleanup(fake.Close)
	return &Cluster{Brokers: strings.Join(fake.ListenAddrs(), ","), Fake: fake}
}

// StartRegistry returns a fake schema registry.
func StartRegistry(tb testing.TB, options ...srfake.Option) *srfake.Registry {
	registry := srfake.New(options...)
	tb.Cleanup(registry.Close)
	return registry
}

// Client returns a client that is closed when the test ends. It sends each record to the partition that the record names.
func (c *Cluster) Client(tb testing.TB, options ...kgo.Opt) *kgo.Client {
	tb.Helper()
	all := []kgo.Opt{
		kgo.SeedBrokers(strings.Split(c.Brokers, ",")...), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.MetadataMinAge(10 * time.Millisecond), kgo.ProducerLinger(0),
	}
	client, err := kgo.NewClient(append(append(all, c.Login...), options...)...)
	harness.Check(tb, err)
	tb.Cleanup(client.Close)
	return client
}

// Admin returns a client for topics, offsets and groups.
func (c *Cluster) Admin(tb testing.TB) *kadm.Client { return kadm.NewClient(c.Client(tb)) }

// Topic creates a topic with a name of its own, and returns that.
func (c *Cluster) Topic(tb testing.TB, partitions int32) string {
	tb.Helper()
	admin, topic := c.Admin(tb), "lookback-test-"+strings.ToLower(rand.Text()[:12])
	_, err := admin.CreateTopic(harness.Context(tb), partitions, -1, nil, topic)
	harness.Check(tb, err)
	if c.Fake == nil {
		tb.Cleanup(func() {
			ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
			defer cancel()
			_, _ = admin.DeleteTopic(ctx, topic)
		})
	}
	return topic
}

// Options returns the options of a source or a sink that name a topic.
func (c *Cluster) Options(topic string) string {
	return fmt.Sprintf("brokers = '%s', topic = '%s'", c.Brokers, topic)
}

// Produce sends records, and returns once they are acknowledged. It is for one goroutine.
func (c *Cluster) Produce(tb testing.TB, records ...*kgo.Record) {
	tb.Helper()
	if c.producer == nil {
		c.producer = c.Client(tb)
		tb.Cleanup(func() { c.producer = nil })
	}
	harness.Check(tb, c.producer.ProduceSync(harness.Context(tb), records...).FirstErr())
}

// Send produces values with no key to one partition.
func (c *Cluster) Send(tb testing.TB, topic string, partition int32, values ...string) {
	tb.Helper()
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = &kgo.Record{Topic: topic, Partition: partition, Value: []byte(value)}
	}
	c.Produce(tb, records...)
}

// Kcat runs librdkafka's command-line client against the cluster, and returns its output.
// Where that is not installed the test is skipped, except in CI.
func (c *Cluster) Kcat(tb testing.TB, input string, args ...string) string {
	tb.Helper()
	path := installed.Program(tb, "kcat")
	var complaints strings.Builder
	command := exec.CommandContext(harness.Context(tb), path, append([]string{"-b", c.Brokers}, args...)...)
	// An empty configuration keeps it from reading the user's.
	command.Env = append(os.Environ(), "KCAT_CONFIG="+os.DevNull)
	command.Stdin, command.Stderr = strings.NewReader(input), &complaints
	output, err := command.Output()
	if err != nil {
		tb.Fatalf("kcat %q: %v\n%s", args, err, &complaints)
	}
	return string(output)
}
