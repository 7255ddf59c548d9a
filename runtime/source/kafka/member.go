package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/value"
)

// revokeWait is how long a partition that moves away waits for its records to be delivered. The group
// allows a minute.
const revokeWait = 20 * time.Second

// member is one consumer of the group.
type member struct {
	source   *Source
	instance string
	client   *kgo.Client
	intake   driver.Intake
	reader   driver.Reader
	parser   value.Context
	// topicIDs tells a topic from an earlier one of its name. noted is when the commits were last looked at.
	topicIDs map[string][16]byte
	noted    time.Time
	budget   *fetchBudget

	mu         sync.Mutex
	partitions map[partitionID]*partition
}

type partitionID struct {
	topic  string
	number int32
}

// partition is one assignment of a partition to a member.
type partition struct {
	place    string
	input    *event.Input
	sequence ack.Sequence
	// end is the offset after its newest record, and delivered the one after the last that is delivered.
	end, delivered atomic.Int64
}

func (s *Source) join(instance string, in driver.Intake) (m *member, err error) {
	m = &member{source: s, instance: instance, intake: in, reader: in.NewReader(), partitions: map[partitionID]*partition{}, topicIDs: map[string][16]byte{}}
	m.parser.Limits.Depth = s.component.Limits.Depth
	s.component.Gauge("kafka_lag", m.lag)
	m.budget = newFetchBudget(s.component.Limits.Memory, in.Readers())
	options := slices.Concat(s.options, m.budget.options())
	m.client, err = kgo.NewClient(append(options, kgo.InstanceID(instance), kgo.OnPartitionsRevoked(m.revoked), kgo.OnPartitionsLost(m.forget))...)
	return m, err
}

// run is records of one partition that make a parcel.
type run struct {
	records   []*kgo.Record
	partition *partition
	ack       *ack.Ack
}

func (m *member) poll(ctx context.Context) {
	for ctx.Err() == nil {
		// Records are put in line before a rebalance can look, and submitted after it may.
		runs := m.fetch(ctx)
		m.client.AllowRebalance()
		if runs != nil {
			m.source.component.Recovered()
		}
		for i := 0; i < len(runs) && ctx.Err() == nil; i++ {
			m.reader.Submit(driver.Parcel{Messages: m.messages(runs[i].records, runs[i].partition), Ack: runs[i].ack})
			clear(runs[i].records)
		}
	}
}

func (m *member) fetch(ctx context.Context) (runs []run) {
	fetches := m.client.PollFetches(ctx)
	m.budget.polled(m.client)
	m.noteCommitted()
	fetches.EachTopic(func(topic kgo.FetchTopic) { m.topicIDs[topic.Topic] = topic.TopicID })
	fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
		if err := fetched.Err; err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, errFetchFull) {
			m.source.component.Trouble(fmt.Errorf("topic %s: %w", fetched.Topic, err))
		}
		if len(fetched.Records) > 0 {
			runs = m.appendRuns(runs, fetched)
		}
	})
	return runs
}

// noteCommitted tells the steps that count which records cannot come again.
func (m *member) noteCommitted() {
	if time.Since(m.noted) < time.Second {
		return
	}
	m.noted = time.Now()
	committed := m.client.CommittedOffsets()
	m.mu.Lock()
	defer m.mu.Unlock()
	for id, p := range m.partitions {
		p.input.Saved(committed[id.topic][id.number].Offset)
	}
}

func (m *member) appendRuns(runs []run, fetched kgo.FetchTopicPartition) []run {
	id, records := partitionID{fetched.Topic, fetched.Partition}, fetched.Records
	p := m.partition(id, records[0])
	p.end.Store(fetched.LastStableOffset)
	for len(records) > 0 {
		count := 0
		for size := 0; count < len(records) && size < driver.ParcelSize; count++ {
			size += len(records[count].Value) + recordCost
		}
		next := kgo.EpochOffset{Epoch: records[count-1].LeaderEpoch, Offset: records[count-1].Offset + 1}
		runs = append(runs, run{records[:count], p, p.sequence.Next(func() { m.mark(id, p, next) })})
		records = records[count:]
	}
	return runs
}

func (m *member) partition(id partitionID, first *kgo.Record) *partition {
	m.mu.Lock()
	p, known := m.partitions[id]
	if !known {
		place := event.Object("topic", id.topic)
		p = &partition{place: fmt.Sprintf(`%s,"partition":%d}`, place[:len(place)-1], id.number)}
		p.input = m.source.component.State.Input(fmt.Sprintf("kafka %q %q %x %d", m.source.config.Group, id.topic, m.topicIDs[id.topic], id.number))
		m.partitions[id] = p
	}
	m.mu.Unlock()
	if !known {
		// A group that starts at the latest offset would otherwise skip these records after a crash.
		m.mark(id, p, kgo.EpochOffset{Epoch: first.LeaderEpoch, Offset: first.Offset})
	}
	return p
}

// mark lets an offset be committed, unless the partition has moved on since.
func (m *member) mark(id partitionID, p *partition, next kgo.EpochOffset) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p.delivered.Store(next.Offset)
	if m.partitions[id] == p {
		m.client.MarkCommitOffsets(map[string]map[int32]kgo.EpochOffset{id.topic: {id.number: next}})
	}
}

func (m *member) lag() (records int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.partitions {
		records += max(0, p.end.Load()-p.delivered.Load())
	}
	return records
}

func (m *member) revoked(ctx context.Context, client *kgo.Client, topics map[string][]int32) {
	wait, cancel := context.WithTimeout(ctx, revokeWait)
	defer cancel()
	for topic, numbers := range topics {
		for _, number := range numbers {
			m.mu.Lock()
			p := m.partitions[partitionID{topic, number}]
			m.mu.Unlock()
			if p != nil {
				delivered, done := context.WithCancel(wait)
				p.sequence.Next(done).Settle()
				<-delivered.Done()
			}
		}
	}
	m.forget(ctx, client, topics)
	if err := client.CommitMarkedOffsets(ctx); err != nil && ctx.Err() == nil {
		m.source.component.Trouble(fmt.Errorf("cannot commit: %w", err))
	}
}

func (m *member) forget(_ context.Context, _ *kgo.Client, topics map[string][]int32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for topic, numbers := range topics {
		for _, number := range numbers {
			delete(m.partitions, partitionID{topic, number})
		}
	}
}

// leave hands the partitions on at once, which the client does not do for a member with an instance name.
func (m *member) leave(ctx context.Context) {
	m.mu.Lock()
	clear(m.partitions)
	m.mu.Unlock()
	id, _ := m.client.GroupMetadata()
	if id == "" || m.client.LeaveGroupContext(ctx) != nil {
		return
	}
	request := kmsg.NewPtrLeaveGroupRequest()
	request.Group, request.Members = m.source.config.Group, []kmsg.LeaveGroupRequestMember{{MemberID: id, InstanceID: &m.instance}}
	_, _ = request.RequestWith(ctx, m.client) // otherwise the session expires
}
