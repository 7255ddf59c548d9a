package s3

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/pipec-dev/pipec/runtime/driver"
)

// sqsBatch is the most messages that one call takes.
const sqsBatch = 10

// queue holds SQS messages: it keeps them invisible from their receipt until they are deleted or let go.
type queue struct {
	client    *sqs.Client
	url       string
	component *driver.Host

	mu sync.Mutex
	// visibility is in seconds, and 0 until the first receive.
	visibility int32
	held       map[string]bool
	// delivered has the receipt handles that wait to be deleted, and changed a token while there are some.
	delivered []string
	changed   chan struct{}
	deleting  sync.Mutex
}

// learnVisibility adopts the queue's own timeout. Asking for it takes a permission that readers may lack.
func (q *queue) learnVisibility(ctx context.Context) {
	const name = types.QueueAttributeNameVisibilityTimeout
	seconds := 60
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if reply, err := q.client.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: &q.url, AttributeNames: []types.QueueAttributeName{name}}); err == nil {
		seconds, _ = strconv.Atoi(reply.Attributes[string(name)])
	}
	q.visibility = int32(max(seconds, 2))
}

// receive gives nothing only when ctx has ended.
func (q *queue) receive(ctx context.Context) (messages []types.Message) {
	for len(messages) == 0 && ctx.Err() == nil {
		_ = q.component.Retry(ctx, func() error { // it fails only with ctx
			reply, err := q.client.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
				QueueUrl: &q.url, MaxNumberOfMessages: sqsBatch, WaitTimeSeconds: 20, VisibilityTimeout: q.visibility, MessageAttributeNames: []string{"All"},
			})
			if err == nil {
				messages = reply.Messages
			}
			return err
		})
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, message := range messages {
		q.held[*message.ReceiptHandle] = true
	}
	return messages
}

// letGo stops extending a message, which then comes again.
func (q *queue) letGo(handle string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.held, handle)
}

// finish has a message deleted. It does not block.
func (q *queue) finish(handle string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.delivered = append(q.delivered, handle)
	select {
	case q.changed <- struct{}{}:
	default:
	}
}

func (q *queue) holding() []string {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Collect(maps.Keys(q.held))
}

// tend extends and deletes, until ctx ends.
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
	var calls sync.WaitGroup
	for some := range slices.Chunk(handles, sqsBatch) {
		input := &sqs.ChangeMessageVisibilityBatchInput{QueueUrl: &q.url}
		for i := range some {
			input.Entries = append(input.Entries, types.ChangeMessageVisibilityBatchRequestEntry{Id: new(strconv.Itoa(i)), ReceiptHandle: &some[i], VisibilityTimeout: seconds})
		}
		calls.Go(func() {
			if _, err := q.client.ChangeMessageVisibilityBatch(ctx, input); err != nil {
				q.component.Trouble(fmt.Errorf("cannot keep messages invisible, so they may come twice: %w", err))
			}
		})
	}
	calls.Wait()
}

// deleteDelivered keeps for the next call what it could not delete through no fault of its own.
func (q *queue) deleteDelivered(ctx context.Context) {
	q.deleting.Lock()
	defer q.deleting.Unlock()
	q.mu.Lock()
	handles := q.delivered
	q.delivered = nil
	q.mu.Unlock()
	for some := range slices.Chunk(handles, sqsBatch) {
		input := &sqs.DeleteMessageBatchInput{QueueUrl: &q.url}
		for i := range some {
			input.Entries = append(input.Entries, types.DeleteMessageBatchRequestEntry{Id: new(strconv.Itoa(i)), ReceiptHandle: &some[i]})
		}
		reply, err := q.client.DeleteMessageBatch(ctx, input)
		if err != nil {
			q.component.Trouble(fmt.Errorf("cannot delete messages: %w", err))
		}
		q.mu.Lock()
		for i, handle := range some {
			if err != nil || slices.ContainsFunc(reply.Failed, func(failure types.BatchResultErrorEntry) bool {
				return *failure.Id == strconv.Itoa(i) && !failure.SenderFault
			}) {
				q.delivered = append(q.delivered, handle)
			} else {
				delete(q.held, handle)
			}
		}
		q.mu.Unlock()
	}
}
