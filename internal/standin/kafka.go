package standin

import (
	"context"
	"errors"
	"net"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Kafka is a one-broker cluster.
type Kafka struct {
	*Listener
	Cluster *kfake.Cluster
}

// StartKafka serves topics with four partitions each.
const partitionsPerTopic = 4

// StartKafka serves topics with four partitions each.
func StartKafka(listener *Listener, topics []string, options ...kfake.Opt) (*Kafka, error) {
	listen := func(string, string) (net.Listener, error) { return listener, nil }
	options = append(options, kfake.NumBrokers(1), kfake.SeedTopics(partitionsPerTopic, topics...), kfake.ListenFn(listen))
	cluster, err := kfake.NewCluster(options...)
	return &Kafka{listener, cluster}, err
}

func (k *Kafka) connect(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(options, kgo.SeedBrokers(k.Address()))...)
}

// Produce writes records to the partitions in turn.
func (k *Kafka) Produce(records ...*kgo.Record) error {
	const mostBuffered = 1 << 20
	return k.produce(records, kgo.RecordPartitioner(kgo.RoundRobinPartitioner()), kgo.MaxBufferedRecords(mostBuffered))
}

// ProduceTo writes values to one partition.
func (k *Kafka) ProduceTo(topic string, partition int32, values []string) error {
	return k.produce(recordsOf(topic, partition, values), kgo.RecordPartitioner(kgo.ManualPartitioner()))
}

func (k *Kafka) produce(records []*kgo.Record, options ...kgo.Opt) error {
	client, err := k.connect(options...)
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
	client, err := k.connect(kgo.ConsumeTopics(topic))
	if err != nil {
		return nil, err
	}
	defer client.Close()
	for len(records) < total && err == nil {
		fetches := client.PollFetches(context.Background())
		records = append(records, fetches.Records()...)
		err = fetches.Err()
	}
	return records, err
}

// Transact writes values to one partition in a transaction, whose marker takes one more offset.
func (k *Kafka) Transact(topic string, partition int32, values []string, end kgo.TransactionEndTry) error {
	client, err := k.connect(kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.TransactionalID("standin"))
	if err != nil {
		return err
	}
	defer client.Close()
	err = client.BeginTransaction()
	if err != nil {
		return err
	}
	err = client.ProduceSync(context.Background(), recordsOf(topic, partition, values)...).FirstErr()
	endErr := client.EndTransaction(context.Background(), end)
	return errors.Join(err, endErr)
}

func recordsOf(topic string, partition int32, values []string) (records []*kgo.Record) {
	for _, value := range values {
		records = append(records, &kgo.Record{Topic: topic, Partition: partition, Value: []byte(value)})
	}
	return records
}

// Commit sets the offset of a group that has no members. Like Kafka, it accepts an offset beyond the log's end.
func (k *Kafka) Commit(group, topic string, partition int32, offset int64) error {
	client, err := k.connect()
	if err != nil {
		return err
	}
	defer client.Close()
	commit := kmsg.OffsetCommitRequestTopicPartition{Partition: partition, Offset: offset, LeaderEpoch: -1}
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group = group
	request.Topics = []kmsg.OffsetCommitRequestTopic{
		{Topic: topic, TopicID: k.Cluster.TopicInfo(topic).TopicID, Partitions: []kmsg.OffsetCommitRequestTopicPartition{commit}},
	}
	response, err := request.RequestWith(context.Background(), client)
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
}

// Recreate deletes a topic, and creates an empty one of its name.
func (k *Kafka) Recreate(topic string) error {
	deleteErr := k.Cluster.DeleteTopic(topic)
	createErr := k.Cluster.CreateTopic(topic, partitionsPerTopic, nil)
	return errors.Join(deleteErr, createErr)
}
