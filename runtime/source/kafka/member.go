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
	"github.com/pipec-dev/pipec/runtime/internal/kafkaclient"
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
	budget   *fetchBudget
	// hasClient is closed once client is set, since the client may call back before that.
	hasClient chan struct{}
	// stopCommitting ends the periodic commits, which go on while the program drains.
	stopCommitting  context.CancelFunc
	isSurveyFailing atomic.Bool

	// committing keeps a partition from being given up while its offset is on its way. It is taken before mu.
	committing sync.Mutex

	mu         sync.Mutex
	partitions map[partitionID]*partition
	// stale has the last commits for the partitions of deleted topics. The brokers may have stored them for the new
	// topic of the same name, where they must be ignored.
	stale map[partitionID]int64
}

func (s *Source) join(instance string, in driver.Intake) (m *member, err error) {
	m = &member{
		source: s, instance: instance, intake: in, reader: in.NewReader(), hasClient: make(chan struct{}),
		partitions: map[partitionID]*partition{}, stale: map[partitionID]int64{},
	}
	m.parser.Limits.Depth = s.host.Limits.Depth
	s.host.Gauge("kafka_lag", m.lag)
	m.budget = newFetchBudget(s.host.Limits.Memory, in.Readers())
	options := slices.Concat(s.options, m.budget.options())
	m.client, err = kgo.NewClient(append(options, kgo.InstanceID(instance),
		kgo.AdjustFetchOffsetsFn(m.assigned), kgo.OnPartitionsRevoked(m.revoked), kgo.OnPartitionsLost(m.forget))...)
	if err != nil {
		return nil, err
	}
	close(m.hasClient)
	ctx, cancel := context.WithCancel(context.Background())
	m.stopCommitting = cancel
	go m.keepCommitting(ctx)
	return m, nil
}

// run is consecutive records of one partition, which become one parcel.
type run struct {
	records   []*kgo.Record
	partition *partition
	ack       *ack.Ack
}

func (m *member) poll(ctx context.Context) {
	for ctx.Err() == nil {
		// fetch adds the records to their partitions' sequences while rebalances are blocked, so a revocation will wait for
		// them. They are submitted afterwards, since that can block for long.
		runs := m.fetch(ctx)
		m.client.AllowRebalance()
		if runs != nil && !m.isSurveyFailing.Load() {
			m.source.host.Recovered()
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
	fetches.EachError(m.noteError)
	fetches.EachTopic(func(topic kgo.FetchTopic) {
		for _, fetched := range topic.Partitions {
			if len(fetched.Records) > 0 {
				p := m.advance(partitionID{topic.Topic, fetched.Partition}, topic.TopicID, fetched)
				runs = m.appendRuns(runs, p, fetched.Records)
			}
		}
	})
	return runs
}

func (m *member) noteError(topic string, number int32, err error) {
	cut, isCut := errors.AsType[*kgo.ErrDataLoss](err)
	switch {
	case isCut:
		m.rewind(partitionID{topic, number}, cut)
	case errors.Is(err, context.Canceled), errors.Is(err, errFetchFull):
	case topic == "":
		m.source.complain(kafkaclient.Explain(err))
	default:
		m.source.complain(kafkaclient.Explain(fmt.Errorf("topic %s: %w", topic, err)))
	}
}

// rewind takes the commit back to where the client goes on in a log that has lost its end.
func (m *member) rewind(id partitionID, cut *kgo.ErrDataLoss) {
	m.source.noteRewound(id, cut.ConsumedTo, cut.ResetTo)
	m.mu.Lock()
	p := m.partitions[id]
	if p != nil {
		p.next = cut.ResetTo
	}
	m.mu.Unlock()
	if p != nil {
		p.sequence.Next(func() { m.mark(p, kgo.EpochOffset{Epoch: unknown, Offset: cut.ResetTo}) }).Settle()
	}
}

// advance notes that a partition's records were fetched. It reports a gap or an overlap between them and the records
// before.
func (m *member) advance(id partitionID, topicID [16]byte, fetched kgo.FetchPartition) *partition {
	m.mu.Lock()
	defer m.mu.Unlock()
	first, last := fetched.Records[0].Offset, fetched.Records[len(fetched.Records)-1].Offset
	p := m.partitions[id]
	if p == nil {
		// Its topic was deleted during the poll. The records are delivered, and nothing is committed.
		p = newPartition(id, kgo.EpochOffset{Epoch: unknown, Offset: unknown}, unknown)
	}
	if !p.isFetched {
		p.isFetched = true
		p.input = m.source.host.State.Input(fmt.Sprintf("kafka %q %q %x %d", m.source.config.Group, id.topic, topicID, id.number))
	}
	// Compaction and aborted transactions leave gaps too, but only behind the log's start.
	expiredTo := min(first, fetched.LogStartOffset)
	switch {
	case p.next < 0:
	case first < p.next:
		m.source.noteRewound(id, p.next, first)
	case expiredTo > p.next:
		m.source.noteExpired(id, p.next, expiredTo)
	}
	p.next = last + 1
	p.end = max(p.end, fetched.LastStableOffset)
	return p
}

func (m *member) appendRuns(runs []run, p *partition, records []*kgo.Record) []run {
	for len(records) > 0 {
		var count, size int
		for count < len(records) && size < driver.ParcelSize {
			size += len(records[count].Value) + recordCost
			count++
		}
		next := kgo.EpochOffset{Epoch: records[count-1].LeaderEpoch, Offset: records[count-1].Offset + 1}
		runs = append(runs, run{records[:count], p, p.sequence.Next(func() { m.mark(p, next) })})
		records = records[count:]
	}
	return runs
}

// mark lets an offset be committed, if the partition is still the member's by then.
func (m *member) mark(p *partition, next kgo.EpochOffset) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p.delivered = next
}

func (m *member) lag() (records int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.partitions {
		records += p.lag()
	}
	return records
}

func (m *member) revoked(ctx context.Context, client *kgo.Client, topics map[string][]int32) {
	<-m.hasClient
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
	m.complainOfCommit(m.commit(ctx))
	m.forget(ctx, client, topics)
}

func (m *member) forget(_ context.Context, _ *kgo.Client, topics map[string][]int32) {
	m.committing.Lock()
	defer m.committing.Unlock()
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
	if id == "" {
		return
	}
	err := m.client.LeaveGroupContext(ctx)
	if err != nil {
		return
	}
	request := kmsg.NewPtrLeaveGroupRequest()
	request.Group = m.source.config.Group
	request.Members = []kmsg.LeaveGroupRequestMember{{MemberID: id, InstanceID: &m.instance}}
	_, _ = request.RequestWith(ctx, m.client) // otherwise the session expires
}
