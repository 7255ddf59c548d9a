package standin

import (
	"context"
	"errors"
	"net"
	"net/netip"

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
		records = append(records, fetches.Records()...)
		err = fetches.Err()
	}
	return records, err
}

// ProduceTo writes values to one partition.
func (k *Kafka) ProduceTo(topic string, partition int32, values []string) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(k.Address()), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	if err != nil {
		return err
	}
	defer client.Close()
	return client.ProduceSync(context.Background(), recordsOf(topic, partition, values)...).FirstErr()
}

// Transact writes values to one partition in a transaction, whose marker takes one more offset.
func (k *Kafka) Transact(topic string, partition int32, values []string, end kgo.TransactionEndTry) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(k.Address()), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.TransactionalID("standin"))
	if err != nil {
		return err
	}
	defer client.Close()
	err = client.BeginTransaction()
	if err != nil {
		return err
	}
	err = client.ProduceSync(context.Background(), recordsOf(topic, partition, values)...).FirstErr()
	return errors.Join(err, client.EndTransaction(context.Background(), end))
}

func recordsOf(topic string, partition int32, values []string) (records []*kgo.Record) {
	for _, value := range values {
		records = append(records, &kgo.Record{Topic: topic, Partition: partition, Value: []byte(value)})
	}
	return records
}

// Commit sets the offset of a group that has no members. Like Kafka, it takes one past the log's end.
func (k *Kafka) Commit(group, topic string, partition int32, offset int64) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(k.Address()))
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
	return errors.Join(k.Cluster.DeleteTopic(topic), k.Cluster.CreateTopic(topic, 4, nil))
}

// Deny answers producers that ask about a topic with an error, until the fault is removed. The topic "" is all.
func (k *Kafka) Deny(topic string, answer *kerr.Error) *kfake.FaultHandle {
	return k.Cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata, kmsg.Produce}, Topic: topic, Err: answer, Count: -1})
}

// RefuseCompression answers compressed batches as the Standard tier of Azure Event Hubs does.
func (k *Kafka) RefuseCompression() {
	k.Cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.UnsupportedForMessageFormat, Count: -1, When: isCompressed})
}

func isCompressed(request kmsg.Request) bool {
	const codecBits = 0b111
	for _, topic := range request.(*kmsg.ProduceRequest).Topics {
		for _, partition := range topic.Partitions {
			var batch kmsg.RecordBatch
			err := batch.ReadFrom(partition.Records)
			if err == nil && batch.Attributes&codecBits != 0 {
				return true
			}
		}
	}
	return false
}

// JudgeLogins takes the logins of a mechanism that has a single message, if accepts does.
func (k *Kafka) JudgeLogins(mechanism string, accepts func(message string) bool) {
	k.Cluster.ControlKey(kmsg.SASLHandshake.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.SASLHandshakeResponse)
		response.SupportedMechanisms = []string{mechanism}
		if request.(*kmsg.SASLHandshakeRequest).Mechanism != mechanism {
			response.ErrorCode = kerr.UnsupportedSaslMechanism.Code
		}
		return response, nil, true
	})
	k.Cluster.ControlKey(kmsg.SASLAuthenticate.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		isAccepted := accepts(string(request.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes))
		switch {
		case !isAccepted:
			response.ErrorCode = kerr.SaslAuthenticationFailed.Code
		case mechanism == "AWS_MSK_IAM":
			response.SASLAuthBytes = []byte(`{"version":"2020_10_22","request-id":"standin"}`)
		}
		return response, nil, true
	})
}

// Advertise sends clients to another address, as a broker with the wrong advertised.listeners does.
func (k *Kafka) Advertise(address netip.AddrPort) {
	host, port := address.Addr().String(), int32(address.Port())
	k.Cluster.ControlKey(kmsg.Metadata.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.MetadataResponse)
		response.Brokers = []kmsg.MetadataResponseBroker{{Host: host, Port: port}}
		for _, topic := range request.(*kmsg.MetadataRequest).Topics {
			response.Topics = append(response.Topics, kmsg.MetadataResponseTopic{Topic: topic.Topic, Partitions: []kmsg.MetadataResponseTopicPartition{{}}})
		}
		return response, nil, true
	})
	k.Cluster.ControlKey(kmsg.FindCoordinator.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.FindCoordinatorResponse)
		for _, key := range request.(*kmsg.FindCoordinatorRequest).CoordinatorKeys {
			response.Coordinators = append(response.Coordinators, kmsg.FindCoordinatorResponseCoordinator{Key: key, Host: host, Port: port})
		}
		return response, nil, true
	})
}
