package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/internal/kafkaclient"
)

const (
	noSuchTopic    = "the brokers have no topic of the name that the template gives"
	forbiddenTopic = "the topic that the template gives is forbidden or missing (TOPIC_AUTHORIZATION_FAILED): check its ACLs"

	// creationWait is how long events wait for their topic. Brokers deny a topic that they are still creating.
	creationWait = 10 * time.Second
	// forgetAfter is the gap between two denials of a topic after which creationWait starts again.
	forgetAfter = 5 * time.Minute
	// mostDenied is the number of denied topics from which old ones are forgotten.
	mostDenied = 1 << 12
	// answerWait bounds a request for metadata.
	answerWait = 10 * time.Second
)

// denials has the topics of a template that the brokers have called missing or forbidden.
type denials struct {
	topics map[string]denial
	// accepted is when the brokers last took a record, for any topic.
	accepted time.Time
	// swept is when old topics were last forgotten.
	swept time.Time
}

// denial has the first and the last time of an unbroken run of refusals.
type denial struct{ first, last time.Time }

func isDenial(cause *kerr.Error) bool {
	return cause == kerr.UnknownTopicOrPartition || cause == kerr.TopicAuthorizationFailed
}

// judge notes a denial. It gives the reason for a dead letter, or else an error for the Writer.
func (d *denials) judge(topic string, cause *kerr.Error, now time.Time) (fault string, err error) {
	run, isKnown := d.topics[topic]
	if !isKnown && len(d.topics) >= mostDenied {
		d.forgetOld(now)
	}
	if now.Sub(run.last) > forgetAfter {
		run.first = now
	}
	run.last = now
	d.topics[topic] = run
	switch {
	case now.Sub(run.first) < creationWait:
		return "", kafkaclient.Explain(fmt.Errorf("a topic that the template gives: %w", cause))
	case cause == kerr.UnknownTopicOrPartition:
		return noSuchTopic, nil
	case d.accepted.After(run.first):
		return forbiddenTopic, nil
	}
	// The user may have lost all rights, which is no event's fault.
	return "", driver.Refusal(forbiddenTopic)
}

// forgetOld drops the topics that have not been denied lately. It keeps those whose events are still being retried,
// since their creationWait would otherwise start again and again.
func (d *denials) forgetOld(now time.Time) {
	if now.Sub(d.swept) < creationWait {
		return
	}
	d.swept = now
	maps.DeleteFunc(d.topics, func(_ string, run denial) bool { return now.Sub(run.last) > 3*creationWait })
}

// noteAccepted ends any denial of a topic.
func (d *denials) noteAccepted(results kgo.ProduceResults) {
	if len(d.topics) == 0 {
		return
	}
	now := time.Now()
	for _, result := range results {
		if result.Err == nil {
			d.accepted = now
			delete(d.topics, result.Record.Topic)
		}
	}
}

// recheck asks about the denied topics among those of some records, which is much faster than trying to produce.
// It gives the records to produce, in the same memory, and results for those whose topics are still denied.
func (d *denials) recheck(ctx context.Context, client *kgo.Client, records []*kgo.Record) (rest []*kgo.Record, denied kgo.ProduceResults) {
	if len(d.topics) == 0 {
		return records, nil
	}
	causes := d.ask(ctx, client, records)
	rest = records[:0]
	for _, record := range records {
		cause := causes[record.Topic]
		if cause == nil {
			rest = append(rest, record)
		} else {
			denied = append(denied, kgo.ProduceResult{Record: record, Err: cause})
		}
	}
	return rest, denied
}

func (d *denials) ask(ctx context.Context, client *kgo.Client, records []*kgo.Record) map[string]*kerr.Error {
	causes := map[string]*kerr.Error{}
	request := kmsg.NewPtrMetadataRequest()
	request.AllowAutoTopicCreation = true
	for _, record := range records {
		_, wasDenied := d.topics[record.Topic]
		_, isAsked := causes[record.Topic]
		if wasDenied && !isAsked {
			causes[record.Topic] = nil
			request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: new(record.Topic)})
		}
	}
	if len(causes) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil // producing meets the same error
	}
	for _, topic := range response.Topics {
		cause, _ := errors.AsType[*kerr.Error](kerr.ErrorForCode(topic.ErrorCode))
		if topic.Topic != nil && isDenial(cause) {
			causes[*topic.Topic] = cause
		}
	}
	return causes
}
