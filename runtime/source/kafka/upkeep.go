package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pipec-dev/pipec/runtime/internal/kafkaclient"
	"github.com/pipec-dev/pipec/runtime/retry"
)

const (
	commitPeriod = time.Second
	surveyPeriod = 2 * time.Second
	// quietPeriod is longer than the client's pauses between attempts, so that a lasting fault shows within it.
	quietPeriod = 8 * time.Second
)

// keepCommitting commits each commitPeriod, until ctx ends. The client's automatic commits would not do, since they
// never move an offset back, as a rewound partition needs.
func (m *member) keepCommitting(ctx context.Context) {
	for {
		_ = retry.Sleep(ctx, commitPeriod) // the next line sees its error
		if ctx.Err() != nil {
			return
		}
		m.complainOfCommit(m.commit(ctx))
	}
}

func (m *member) complainOfCommit(err error) {
	isRebalance := errors.Is(err, kerr.RebalanceInProgress) || errors.Is(err, kerr.IllegalGeneration)
	if err != nil && !isRebalance && !errors.Is(err, context.Canceled) {
		m.source.complain(kafkaclient.Explain(fmt.Errorf("cannot commit: %w", err)))
	}
}

// commit stores how far each partition is delivered.
func (m *member) commit(ctx context.Context) error {
	m.committing.Lock()
	defer m.committing.Unlock()
	offsets := map[partitionID]kgo.EpochOffset{}
	var moved []*partition
	m.mu.Lock()
	for id, p := range m.partitions {
		if p.delivered.Offset >= 0 && p.delivered.Offset != p.committed {
			offsets[id] = p.delivered
			moved = append(moved, p)
		}
	}
	m.mu.Unlock()
	err := commitOffsets(ctx, m.client, offsets)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range moved {
		p.committed = offsets[p.id].Offset
		// The steps that count learn which records cannot come again.
		p.input.Saved(p.committed)
	}
	return nil
}

// keepSurveying asks the brokers about the topics until ctx ends, since fetches tell nothing while the pipeline is
// full or the topics are idle.
func (m *member) keepSurveying(ctx context.Context) {
	known := map[string]topicFacts{}
	for ctx.Err() == nil {
		began := time.Now()
		err := m.survey(ctx, known)
		_, generation := m.client.GroupMetadata()
		quiet := m.source.quietFor()
		switch {
		case ctx.Err() != nil:
		case err != nil && (quiet > time.Since(began) || errors.As(err, new(*kerr.Error))):
			// A connection error is left out if the client has reported one during the survey, since that says more.
			m.source.complain(kafkaclient.Explain(err))
		case err == nil && generation >= 0 && quiet > quietPeriod:
			m.source.host.Recovered()
		}
		m.isSurveyFailing.Store(err != nil)
		_ = retry.Sleep(ctx, surveyPeriod) // the loop's condition sees its error
	}
}

// survey notices the topics that differ from the known ones, and brings the lag up to date.
func (m *member) survey(ctx context.Context, known map[string]topicFacts) error {
	topics, topicErr := describeTopics(ctx, m.client, m.source.topics)
	if topics == nil {
		return topicErr
	}
	for topic, now := range topics {
		before := known[topic]
		known[topic] = now
		var none [16]byte // the id of a topic that is not known yet, or whose brokers give none
		switch {
		case before.id != now.id && before.id != none && now.id != none:
			m.startOver(topic)
		case before != now:
			m.client.ForceMetadataRefresh()
		}
	}
	m.mu.Lock()
	assigned := maps.Clone(m.partitions)
	m.mu.Unlock()
	maps.DeleteFunc(assigned, func(id partitionID, _ *partition) bool { return topics[id.topic].partitions == 0 })
	ids := slices.Collect(maps.Keys(assigned))
	starts, _ := listOffsets(ctx, m.client, ids, logStart) // the next request has the same error
	ends, err := listOffsets(ctx, m.client, ids, stableEnd)
	m.mu.Lock()
	defer m.mu.Unlock()
	for id, end := range ends {
		p := assigned[id]
		if p != nil {
			p.start = starts[id]
			p.end = end
		}
	}
	return cmp.Or(topicErr, err)
}

// startOver reads a topic that was deleted and created again, which the client refuses until it has forgotten
// the old one.
func (m *member) startOver(topic string) {
	var unread int64
	m.committing.Lock()
	m.mu.Lock()
	for id, p := range m.partitions {
		if id.topic == topic {
			unread += max(0, p.end-max(p.next, p.start))
			m.stale[id] = p.committed
			delete(m.partitions, id)
		}
	}
	m.mu.Unlock()
	m.committing.Unlock()
	host := m.source.host
	name := slog.String("topic", topic)
	host.Warn("recreated_topics", 1, "a topic was deleted and created again, so it is read from its start", name)
	host.Lost("records", int(unread), "a topic was deleted before all of it was read", name)
	m.client.PurgeTopicsFromClient(topic)
	m.client.AddConsumeTopics(topic)
}
