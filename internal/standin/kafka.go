package standin

import (
	"context"
	"net"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Kafka is a one-broker cluster.
type Kafka struct {
	*Listener
	Cluster *kfake.Cluster
}

// StartKafka serves topics with four partitions each.
func StartKafka(listener *Listener, topics []string, options ...kfake.Opt) (*Kafka, error) {
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1), kfake.SeedTopics(4, topics...),
		kfake.ListenFn(func(string, string) (net.Listener, error) { return listener, nil }))...)
	return &Kafka{listener, cluster}, err
}

// Produce writes records, and spreads those without a key.
func (k *Kafka) Produce(records ...*kgo.Record) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(k.Address()), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()), kgo.MaxBufferedRecords(1<<20))
	if err != nil {
		return err
	}
	defer client.Close()
	return client.ProduceSync(context.Background(), records...).FirstErr()
}

// Records gives all that a topic holds.
func (k *Kafka) Records(topic string) (records []*kgo.Record, err error) {
	total := 0
	for _, partition := range k.Cluster.PartitionInfos(topic) {
		total += int(partition.HighWatermark)
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(k.Address()), kgo.ConsumeTopics(topic))
	if err != nil {
		return nil, err
	}
	defer client.Close()
	for len(records) < total && err == nil {
		fetches := client.PollFetches(context.Background())
		records, err = append(records, fetches.Records()...), fetches.Err()
	}
	return records, err
}
