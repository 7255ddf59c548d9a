package kafka

import (
	"fmt"
	"log/slog"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/event"
)

// unknown stands for an offset or an epoch that is not known.
const unknown = -1

type partitionID struct {
	topic  string
	number int32
}

// partition is one assignment of a partition to a member.
type partition struct {
	id       partitionID
	place    string
	sequence ack.Sequence

	// The member's mutex guards the rest.

	// input is set by the first fetch, and then stays.
	input     *event.Input
	isFetched bool
	// next is the offset after the last that was fetched.
	next int64
	// delivered is the offset before which all is delivered, and committed the one that the group has.
	delivered kgo.EpochOffset
	committed int64
	// start and end bound the offsets that can be read, as last seen.
	start, end int64
}

func newPartition(id partitionID, at kgo.EpochOffset, committed int64) *partition {
	place := event.Object("topic", id.topic)
	place = fmt.Sprintf(`%s,"partition":%d}`, place[:len(place)-1], id.number)
	return &partition{id: id, place: place, next: at.Offset, delivered: at, committed: committed}
}

func (p *partition) lag() int64 { return max(0, p.end-max(p.delivered.Offset, p.start)) }

func (id partitionID) details(from, to int64) []slog.Attr {
	return []slog.Attr{slog.String("topic", id.topic), slog.Int("partition", int(id.number)), slog.Int64("from", from), slog.Int64("to", to)}
}

// noteExpired reports offsets that the brokers deleted before they were read.
func (s *Source) noteExpired(id partitionID, from, to int64) {
	const message = "Kafka deleted records before they were read: check the topic's retention against kafka_lag and the length of outages"
	s.host.Lost("records", int(to-from), message, id.details(from, to)...)
}

// noteRewound reports that a partition is read from an earlier offset than the group had reached.
func (s *Source) noteRewound(id partitionID, from, to int64) {
	const message = "a partition no longer has the offset that the group had reached, so records may come again: " +
		"check whether the cluster was restored, or had an unclean election"
	s.host.Warn("rewound_partitions", 1, message, id.details(from, to)...)
}
