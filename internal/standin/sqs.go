package standin

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"sync"
	"time"
)

// SQS answers the calls that a reader of queues makes, in the JSON protocol of the AWS SDKs.
type SQS struct {
	visibility time.Duration
	mu         sync.Mutex
	queues     map[string][]*sqsMessage
	// failures has the errors for the next entries of each batch action.
	failures map[string][]EntryFailure
}

func newSQS(visibility time.Duration) *SQS {
	return &SQS{visibility: visibility, queues: map[string][]*sqsMessage{}, failures: map[string][]EntryFailure{}}
}

func seconds(count int) time.Duration { return time.Duration(count) * time.Second }

// EntryFailure is the error of one entry of a batch call, which as a whole succeeds.
type EntryFailure struct {
	ID          string `json:"Id"`
	Code        string
	SenderFault bool
}

// FailEntries makes the next entries of an action, such as "DeleteMessageBatch", fail.
func (s *SQS) FailEntries(action string, failures ...EntryFailure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures[action] = append(s.failures[action], failures...)
}

type sqsMessage struct {
	MessageID         string `json:"MessageId"`
	ReceiptHandle     string
	Body              string
	MessageAttributes map[string]sqsAttribute
	visibleAt         time.Time
}

type sqsAttribute struct{ DataType, StringValue string }

type sqsRequest struct {
	QueueURL                                                string
	MaxNumberOfMessages, WaitTimeSeconds, VisibilityTimeout int
	Entries                                                 []struct {
		ID, ReceiptHandle string
		VisibilityTimeout int
	}
}

// Send adds a message to a queue.
func (s *SQS) Send(queue, body string, attributes map[string]string) {
	message := &sqsMessage{MessageID: rand.Text(), Body: body, MessageAttributes: map[string]sqsAttribute{}}
	for name, text := range attributes {
		message.MessageAttributes[name] = sqsAttribute{"String", text}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queues[queue] = append(s.queues[queue], message)
}

// Undeleted counts a queue's messages.
func (s *SQS) Undeleted(queue string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.queues[queue])
}

func (s *SQS) serve(w http.ResponseWriter, r *http.Request, action string) {
	var request sqsRequest
	err := json.NewDecoder(r.Body).Decode(&request)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/x-amz-json-1.0")
	switch action {
	case "GetQueueAttributes":
		fmt.Fprintf(w, `{"Attributes":{"VisibilityTimeout":"%.0f"}}`, s.visibility.Seconds())
	case "ReceiveMessage":
		messages := s.longPoll(r.Context(), request)
		_ = json.NewEncoder(w).Encode(map[string][]sqsMessage{"Messages": messages}) // as in SQS, a lost reply hides them for a while
	case "DeleteMessageBatch", "ChangeMessageVisibilityBatch":
		failed := s.change(request, action)
		_ = json.NewEncoder(w).Encode(map[string][]EntryFailure{"Failed": failed}) // the reader will try again
	default:
		http.Error(w, "the stand-in has no "+action, http.StatusBadRequest)
	}
}

// longPoll waits for messages as long as the request allows.
func (s *SQS) longPoll(ctx context.Context, request sqsRequest) []sqsMessage {
	const interval = 10 * time.Millisecond
	end := time.Now().Add(seconds(request.WaitTimeSeconds))
	for {
		messages := s.take(request)
		if messages != nil || ctx.Err() != nil || !time.Now().Before(end) {
			return messages
		}
		time.Sleep(interval)
	}
}

// take gives visible messages, and hides them. Each gets a new receipt handle.
func (s *SQS) take(request sqsRequest) (taken []sqsMessage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, message := range s.queues[path.Base(request.QueueURL)] {
		if len(taken) < request.MaxNumberOfMessages && !time.Now().Before(message.visibleAt) {
			message.ReceiptHandle = rand.Text()
			message.visibleAt = time.Now().Add(cmp.Or(seconds(request.VisibilityTimeout), s.visibility))
			taken = append(taken, *message)
		}
	}
	return taken
}

// change deletes the messages of a batch, or sets when they become visible. It gives the entries that it made fail.
func (s *SQS) change(request sqsRequest, action string) (failed []EntryFailure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	queue := path.Base(request.QueueURL)
	for _, entry := range request.Entries {
		if len(s.failures[action]) > 0 {
			failure := s.failures[action][0]
			s.failures[action] = s.failures[action][1:]
			failure.ID = entry.ID
			failed = append(failed, failure)
			continue
		}
		messages := s.queues[queue]
		at := slices.IndexFunc(messages, func(message *sqsMessage) bool { return message.ReceiptHandle == entry.ReceiptHandle })
		switch {
		case at < 0: // the message is gone, or has been received again
		case action == "DeleteMessageBatch":
			s.queues[queue] = slices.Delete(messages, at, at+1)
		default:
			messages[at].visibleAt = time.Now().Add(seconds(entry.VisibilityTimeout))
		}
	}
	return failed
}
