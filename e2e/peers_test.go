package e2e_test

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/standin"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

func listen(t *testing.T) *standin.Listener {
	listener, err := standin.Listen("0")
	Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func startKafka(t *testing.T) *standin.Kafka {
	kafka, err := standin.StartKafka(listen(t), []string{"in", "out"})
	Must(t, err)
	t.Cleanup(kafka.Cluster.Close)
	return kafka
}

func kafkaValues(t *testing.T, kafka *standin.Kafka, topic string) (values []string) {
	records, err := kafka.Records(topic)
	Must(t, err)
	for _, record := range records {
		values = append(values, string(record.Value))
	}
	return values
}

func startPubSub(t *testing.T) *standin.PubSub {
	pubsub, err := standin.StartPubSub(listen(t), "logs")
	Must(t, err)
	t.Cleanup(pubsub.Stop)
	return pubsub
}

func startAWS(t *testing.T) (*standin.AWS, []string) {
	aws, err := standin.StartAWS(listen(t), 2*time.Second)
	Must(t, err)
	t.Cleanup(aws.Stop)
	return aws, []string{"PEER=http://" + aws.Address(), "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test"}
}

func unpacked(r io.Reader) string {
	text, _ := io.ReadAll(unpack.NewReader(r))
	return string(text)
}

// receiver is an HTTP server that keeps the events of each request that it answers with 200.
type receiver struct {
	*standin.Listener
	// stall holds up every request while the test has it locked.
	stall sync.RWMutex

	mu       sync.Mutex
	events   []string
	requests int
	// answer, if not nil, replies in place of a 200, and gives the events that count.
	answer func(w http.ResponseWriter, r *http.Request, events []string) []string
}

func startReceiver(t *testing.T) *receiver {
	r := &receiver{Listener: listen(t)}
	server := &http.Server{Handler: r}
	go func() { _ = server.Serve(r.Listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return r
}

func (r *receiver) url() string { return "http://" + r.Address() }

func (r *receiver) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

// refuseWith makes every answer this status, or ends that for 0.
func (r *receiver) refuseWith(status int) {
	r.locked(func() {
		r.answer = nil
		if status != 0 {
			r.answer = func(w http.ResponseWriter, _ *http.Request, _ []string) []string {
				w.WriteHeader(status)
				return nil
			}
		}
	})
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if standin.GrantToken(w, request) {
		return
	}
	wasQuestion := standin.DescribeClickHouse(w, request, "n UInt32", "kind String", "pad String")
	if wasQuestion {
		return
	}
	events := eventsOf(request.URL.Path, unpacked(request.Body))
	r.locked(func() { r.requests++ })
	r.stall.RLock()
	defer r.stall.RUnlock()
	r.locked(func() {
		if r.answer != nil {
			events = r.answer(w, request, events)
		} else if request.URL.Path == "/_bulk" {
			_, _ = io.WriteString(w, `{"errors":false}`)
		}
		if request.Context().Err() == nil {
			r.events = append(r.events, events...)
		}
	})
}

func eventsOf(path, body string) (events []string) {
	switch {
	case strings.HasSuffix(path, "/event"):
		for _, line := range Lines(body) {
			var envelope struct{ Event json.RawMessage }
			_ = json.Unmarshal([]byte(line), &envelope)
			events = append(events, string(envelope.Event))
		}
	case strings.HasSuffix(path, "/logs:import"):
		var request struct {
			InlineSource struct{ Logs []struct{ Data string } }
		}
		_ = json.Unmarshal([]byte(body), &request)
		for _, log := range request.InlineSource.Logs {
			data, _ := base64.StdEncoding.DecodeString(log.Data)
			events = append(events, string(data))
		}
	case path == "/v1/logs":
		events = otlpBodies(body)
	case path == "/_bulk":
		for pair := range slices.Chunk(Lines(body), 2) {
			events = append(events, pair[1:]...)
		}
	case path == "/loki/api/v1/push":
		var request struct {
			Streams []struct{ Values [][2]string }
		}
		_ = json.Unmarshal([]byte(body), &request)
		for _, stream := range request.Streams {
			for _, entry := range stream.Values {
				events = append(events, entry[1])
			}
		}
	case !strings.HasSuffix(path, "/ack"):
		events = Lines(body)
	}
	return events
}

func (r *receiver) received() (events []string) {
	r.locked(func() { events = slices.Clone(r.events) })
	return events
}

func (r *receiver) seen() (requests int) {
	r.locked(func() { requests = r.requests })
	return requests
}

// request makes an HTTP request, a POST if it has a body. A status of 0 means that there was no answer.
func request(url, body string, headers ...string) (status int, reply string) {
	r, _ := http.NewRequest(cmp.Or(map[bool]string{true: http.MethodGet}[body == ""], http.MethodPost), url, strings.NewReader(body))
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	response, err := (&http.Client{Timeout: time.Minute}).Do(r)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	return response.StatusCode, strings.TrimSpace(unpacked(response.Body))
}
