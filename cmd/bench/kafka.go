package main

import (
	"context"
	"os"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pipec-dev/pipec/internal/standin"
)

// kafkaBroker starts a broker with the input in the topic "in", and counts the records of the topic "out".
func kafkaBroker(s *scene) error {
	listener, err := standin.Listen("0")
	if err != nil {
		return err
	}
	kafka, err := standin.StartKafka(listener, []string{"in", "out"})
	if err != nil {
		return err
	}
	context.AfterFunc(s.ctx, kafka.Cluster.Close)
	s.Env = append(s.Env, "PEER="+kafka.Address())
	s.isEndless = true
	s.delivered = func() (total int) {
		for _, partition := range kafka.Cluster.PartitionInfos("out") {
			total += int(partition.HighWatermark)
		}
		return total
	}
	records := make([]*kgo.Record, s.data.total())
	for i, line := range s.data.lines {
		records[i] = &kgo.Record{Topic: "in", Value: []byte(line)}
	}
	return kafka.Produce(records...)
}

// copyRecords is the floor of the Kafka workload. It copies each record's value from one topic to the other.
func copyRecords(ctx context.Context) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(os.Getenv("PEER")), kgo.ConsumerGroup("g"), kgo.ConsumeTopics("in"))
	for err == nil {
		fetches := client.PollFetches(ctx)
		fetches.EachRecord(func(r *kgo.Record) { client.Produce(ctx, &kgo.Record{Topic: "out", Value: r.Value}, nil) })
		err = fetches.Err()
	}
	return err
}
