package s3

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/internal/awsclient"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

const (
	// sqsBatch is the most messages that one call takes.
	sqsBatch = 10
	// maxRemembered bounds the undeleted messages whose delivered objects are known.
	maxRemembered = 10_000
	// These are in seconds. defaultVisibility applies if the queue's own timeout cannot be asked for.
	defaultVisibility = 60
	leastVisibility   = 2
	longestPoll       = 20
)

// queue holds SQS messages: it keeps them invisible from their receipt until they are deleted or let go.
type queue struct {
	client *sqs.Client
	url    string
	host   *driver.Host
	// extending and deleting have the status of those calls, so that a successful receive does not clear their errors.
	extending, deleting *telemetry.Component

	mu sync.Mutex
	// visibility is in seconds, and 0 until the first receive.
	visibility int32
	// held has the message ID of each receipt handle.
	held map[string]string
	// progress says, by the ID of an undeleted message, which of its objects are delivered.
	progress *simplelru.LRU[string, []bool]
	// delivered has the receipt handles that wait to be deleted, and changed a token while there are some.
	delivered []string
	changed   chan struct{}
	// deletion lets the last deletion, at the exit, wait for one that is under way.
	deletion sync.Mutex
}

func newQueue(client *sqs.Client, url string, h *driver.Host) *queue {
	progress, _ := simplelru.NewLRU[string, []bool](maxRemembered, nil) // the size is valid
	return &queue{
		client: client, url: url, host: h, extending: h.NewPart(), deleting: h.NewPart(),
		held: map[string]string{}, progress: progress, changed: make(chan struct{}, 1),
	}
}

// learnVisibility adopts the queue's own timeout. Asking for it takes a permission that readers may lack.
func (q *queue) learnVisibility(ctx context.Context) {
	const name = types.QueueAttributeNameVisibilityTimeout
	seconds := defaultVisibility
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	reply, err := q.client.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: &q.url, AttributeNames: []types.QueueAttributeName{name}})
	if err == nil {
		seconds, _ = strconv.Atoi(reply.Attributes[string(name)])
	}
	q.visibility = int32(max(seconds, leastVisibility))
}

// receive gives nothing only when ctx has ended.
func (q *queue) receive(ctx context.Context) (messages []types.Message) {
	for len(messages) == 0 && ctx.Err() == nil {
		_ = q.host.Retry(ctx, func() error { // it fails only with ctx
			reply, err := q.client.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
				QueueUrl: &q.url, MaxNumberOfMessages: sqsBatch, WaitTimeSeconds: longestPoll, VisibilityTimeout: q.visibility, MessageAttributeNames: []string{"All"},
			})
			if err == nil {
				messages = reply.Messages
			}
			return awsclient.Advise(err, "sqs:ReceiveMessage, and kms:Decrypt for an encrypted queue")
		})
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, message := range messages {
		q.held[*message.ReceiptHandle] = aws.ToString(message.MessageId)
	}
	return messages
}

// recall says of each of a message's objects whether it was delivered when the message last came.
func (q *queue) recall(message types.Message, objects int) []bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	isDelivered := make([]bool, objects)
	earlier, _ := q.progress.Get(aws.ToString(message.MessageId))
	copy(isDelivered, earlier)
	return isDelivered
}

// finish has a message deleted if all its objects are delivered. Otherwise the message comes again, for the
// others. It does not block.
func (q *queue) finish(message types.Message, isDelivered []bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	id := aws.ToString(message.MessageId)
	if id != "" && slices.Contains(isDelivered, true) {
		q.progress.Add(id, isDelivered)
	}
	if slices.Contains(isDelivered, false) {
		delete(q.held, *message.ReceiptHandle)
		return
	}
	q.delivered = append(q.delivered, *message.ReceiptHandle)
	select {
	case q.changed <- struct{}{}:
	default:
	}
}

// letGo stops extending a message, and reports whether it was held.
func (q *queue) letGo(handle string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	_, wasHeld := q.held[handle]
	delete(q.held, handle)
	return wasHeld
}

func (q *queue) holding() []string {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Collect(maps.Keys(q.held))
}

// tend keeps the held messages invisible, and deletes the delivered ones, until ctx ends. It extends their visibility
// three times in each timeout, so that one failed call does no harm.
func (q *queue) tend(ctx context.Context) {
	period := time.Duration(q.visibility) * time.Second / 3
	extensions := time.NewTicker(period)
	defer extensions.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-extensions.C:
			q.setVisibility(ctx, q.holding(), q.visibility)
		case <-q.changed:
		}
		call, cancel := context.WithTimeout(ctx, max(period, 5*time.Second))
		q.deleteDelivered(call)
		cancel()
	}
}

func (q *queue) setVisibility(ctx context.Context, handles []string, seconds int32) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	batches := slices.Collect(slices.Chunk(handles, sqsBatch))
	errs := make([]error, len(batches))
	var calls sync.WaitGroup
	for i, some := range batches {
		calls.Go(func() { errs[i] = q.setVisibilityOfBatch(ctx, some, seconds) })
	}
	calls.Wait()
	report(q.extending, "cannot keep messages invisible, so they may come twice", errs)
}

func (q *queue) setVisibilityOfBatch(ctx context.Context, handles []string, seconds int32) error {
	input := &sqs.ChangeMessageVisibilityBatchInput{QueueUrl: &q.url}
	for i := range handles {
		input.Entries = append(input.Entries, types.ChangeMessageVisibilityBatchRequestEntry{Id: new(strconv.Itoa(i)), ReceiptHandle: &handles[i], VisibilityTimeout: seconds})
	}
	reply, err := q.client.ChangeMessageVisibilityBatch(ctx, input)
	if err != nil {
		return awsclient.Advise(err, "sqs:ChangeMessageVisibility")
	}
	for i, handle := range handles {
		failure := failureOf(reply.Failed, i)
		switch {
		case failure == nil:
		case failure.SenderFault:
			q.noteExpired(handle, failure)
		default:
			err = entryError(failure)
		}
	}
	return err
}

// deleteDelivered deletes the messages whose objects are delivered. Those for which SQS itself has failed stay for the
// next call.
func (q *queue) deleteDelivered(ctx context.Context) {
	q.deletion.Lock()
	defer q.deletion.Unlock()
	q.mu.Lock()
	handles := q.delivered
	q.delivered = nil
	q.mu.Unlock()
	var errs []error
	for some := range slices.Chunk(handles, sqsBatch) {
		left, err := q.deleteBatch(ctx, some)
		errs = append(errs, err)
		q.mu.Lock()
		q.delivered = append(q.delivered, left...)
		q.mu.Unlock()
	}
	report(q.deleting, "cannot delete messages", errs)
}

// deleteBatch gives the handles that are worth another try.
func (q *queue) deleteBatch(ctx context.Context, handles []string) (left []string, err error) {
	input := &sqs.DeleteMessageBatchInput{QueueUrl: &q.url}
	for i := range handles {
		input.Entries = append(input.Entries, types.DeleteMessageBatchRequestEntry{Id: new(strconv.Itoa(i)), ReceiptHandle: &handles[i]})
	}
	reply, err := q.client.DeleteMessageBatch(ctx, input)
	if err != nil {
		return handles, awsclient.Advise(err, "sqs:DeleteMessage")
	}
	for i, handle := range handles {
		failure := failureOf(reply.Failed, i)
		switch {
		case failure == nil:
			q.forget(handle)
		case failure.SenderFault:
			q.noteExpired(handle, failure)
		default:
			left = append(left, handle)
			err = entryError(failure)
		}
	}
	return left, err
}

// forget drops what is known of a deleted message.
func (q *queue) forget(handle string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.progress.Remove(q.held[handle])
	delete(q.held, handle)
}

// noteExpired lets go of a message whose receipt SQS no longer takes.
func (q *queue) noteExpired(handle string, failure *types.BatchResultErrorEntry) {
	const advice = "SQS refused the receipt of a message, which will come again and may repeat events: " +
		"check the queue's visibility timeout, and whether a sink has held a message for 12 hours"
	wasHeld := q.letGo(handle)
	if wasHeld {
		q.host.Warn("refused_receipts", 1, advice, slog.String("code", aws.ToString(failure.Code)))
	}
}

// failureOf finds an entry among those that failed in a batch call, which succeeds as a whole all the same.
func failureOf(failed []types.BatchResultErrorEntry, entry int) *types.BatchResultErrorEntry {
	for i := range failed {
		if aws.ToString(failed[i].Id) == strconv.Itoa(entry) {
			return &failed[i]
		}
	}
	return nil
}

func entryError(failure *types.BatchResultErrorEntry) error {
	return fmt.Errorf("check the health of SQS, which answered %s", aws.ToString(failure.Code))
}

// report shows the first error of some calls as trouble. Without one, the trouble is over.
func report(part *telemetry.Component, problem string, errs []error) {
	for _, err := range errs {
		if err != nil {
			part.Trouble(fmt.Errorf("%s: %w", problem, err))
			return
		}
	}
	part.Recovered()
}
