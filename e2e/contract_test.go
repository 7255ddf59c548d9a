package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/standin"
)

// upstream is the other side of a source. A new source gets the contract's tests from an entry in upstreams.
type upstream struct {
	source string
	env    []string
	// outage is nil for a peer that connects to the program.
	outage *standin.Listener
	// send hands events over without waiting, and sees to it that they come again until they are acknowledged.
	send func(events []string)
	// acknowledged counts events, or for a queue of objects gives 0 until all are.
	acknowledged func() int
	// afterKill spares the test a long wait for redelivery.
	afterKill func()
	// join, if not nil, adds a member to the program's group, which takes a share and does nothing with it.
	join func() (leave func())
}

var upstreams = map[string]func(t *testing.T) upstream{
	"kafka": func(t *testing.T) upstream {
		kafka := startKafka(t)
		return upstream{
			source: `{driver: "kafka", brokers: [{env: "PEER"}], topics: ["in"], group: "g", source_type: "x"}`,
			env:    []string{"PEER=" + kafka.Address()}, outage: kafka.Listener,
			send:         func(events []string) { produce(t, kafka, events) },
			acknowledged: func() int { return committed(kafka) },
			join:         func() func() { return joinIdly(t, kafka) },
		}
	},
	"gcp_pubsub": func(t *testing.T) upstream {
		pubsub := startPubSub(t)
		var skew atomic.Int64
		pubsub.Fake.SetTimeNowFunc(func() time.Time { return time.Now().Add(time.Duration(skew.Load())) })
		return upstream{
			source: `{driver: "gcp_pubsub", project: "example", subscription: "logs", source_type: "x"}`,
			env:    []string{"PUBSUB_EMULATOR_HOST=" + pubsub.Address()}, outage: pubsub.Listener,
			send: func(events []string) {
				for some := range slices.Chunk(events, 10) {
					pubsub.Publish("logs", Text(some), nil)
				}
			},
			acknowledged: func() (count int) {
				for _, message := range pubsub.Fake.Messages() {
					count += 10 * min(message.Acks, 1)
				}
				return count
			},
			afterKill: func() { skew.Add(int64(15 * time.Second)) },
		}
	},
	"aws_s3": func(t *testing.T) upstream {
		aws, env := startAWS(t)
		sent := 0
		return upstream{
			source: `{driver: "aws_s3", queue_url: "http://127.0.0.1/0/q", endpoint: {env: "PEER"}, source_type: "x"}`,
			env:    env, outage: aws.Listener,
			send: func(events []string) {
				for some := range slices.Chunk(events, 10) {
					sent++
					Must(t, aws.Put(fmt.Sprint(sent), gzipped(Text(some))))
					aws.Send("q", standin.Notification(fmt.Sprint(sent)), nil)
				}
			},
			acknowledged: func() int { return 10 * (sent - aws.Undeleted("q")) },
		}
	},
	"http": pushing("http", func(address string, events []string) bool {
		status, _ := request("http://"+address, Text(events))
		return status == http.StatusOK
	}),
	"splunk_hec": pushing("splunk_hec", func(address string, events []string) bool {
		status, _ := request("http://"+address+"/services/collector", `{"event":`+strings.Join(events, `}{"event":`)+"}")
		return status == http.StatusOK
	}),
	"vector": pushing("vector", func(address string, events []string) bool { return pushToVector(address, vectorRequest(events)) == nil }),
}

func produce(t *testing.T, kafka *standin.Kafka, events []string) {
	var records []*kgo.Record
	for _, event := range events {
		records = append(records, &kgo.Record{Topic: "in", Value: []byte(event)})
	}
	Must(t, kafka.Produce(records...))
}

func committed(kafka *standin.Kafka) (total int) {
	if info := kafka.Cluster.GroupInfo("g"); info != nil {
		for _, commit := range info.Commits["in"] {
			total += int(commit.Offset)
		}
	}
	return total
}

func pushing(driver string, post func(address string, events []string) bool) func(t *testing.T) upstream {
	return func(t *testing.T) upstream {
		address := FreeAddress(t)
		var acknowledged atomic.Int64
		var senders sync.WaitGroup
		t.Cleanup(senders.Wait)
		return upstream{
			source: `{driver: "` + driver + `", listen: {env: "PEER"}, anonymous: true}`, env: []string{"PEER=" + address},
			send: func(events []string) {
				senders.Go(func() {
					for some := range slices.Chunk(events, 10) {
						for ; !post(address, some); time.Sleep(20 * time.Millisecond) {
							if t.Context().Err() != nil {
								return
							}
						}
						acknowledged.Add(int64(len(some)))
					}
				})
			},
			acknowledged: func() int { return int(acknowledged.Load()) },
		}
	}
}

// ledger is the events that a test has sent.
type ledger struct{ sent []string }

func (l *ledger) next(count int) []string {
	events := Events(len(l.sent), len(l.sent)+count)
	l.sent = append(l.sent, events...)
	return events
}

func TestSourceContract(t *testing.T) {
	t.Parallel()
	for name, start := range upstreams {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			peer, sink, random := start(t), startReceiver(t), rand.New(rand.NewPCG(3, 3))
			p := Build(t, `sources: in: `+peer.source+`
pipelines: a: [{parallel: [{from: "in"}], jobs: 2}, {select: ["n", "kind", "pad"]}, {to: "out"}]
sinks: out: {driver: "http", url: {env: "SINK"}}`)
			p.Env = append(peer.env, "SINK="+sink.url())
			var events ledger
			settle := func() {
				Await(t, "every acknowledgement", func() bool { return peer.acknowledged() == len(events.sent) })
			}

			t.Log("it acknowledges only after delivery, however long that takes")
			sink.stall.Lock()
			peer.send(events.next(200))
			run := p.Start()
			run.AwaitLog("holds up what feeds it")
			if early := peer.acknowledged(); early > 0 {
				t.Errorf("%d events were acknowledged behind a stalled sink", early)
			}
			sink.stall.Unlock()
			settle()

			t.Log("it does not acknowledge what the sink turns away for a reason of its own")
			requests := sink.seen()
			sink.refuseWith(http.StatusForbidden)
			peer.send(events.next(10))
			Await(t, "some tries", func() bool { return sink.seen() > requests+2 })
			if count := peer.acknowledged(); count > 200 {
				t.Errorf("%d events were acknowledged, and 200 delivered", count)
			}
			sink.refuseWith(0)
			settle()

			t.Log("a clean stop under load repeats nothing")
			var base string
			for range 3 {
				before := len(sink.received())
				peer.send(events.next(300))
				Await(t, "some delivery", func() bool { return len(sink.received()) > before })
				run.Stop()
				run, base = p.StartWithAdmin()
			}
			settle()
			EqualUnordered(t, sink.received(), events.sent)

			if peer.outage != nil {
				t.Log("it says what is wrong, and reconnects")
				peer.outage.SetDown(true)
				run.AwaitLog("will keep trying")
				Await(t, "the status to show it", func() bool { return componentAt(base, "sources.in").Error != "" })
				peer.outage.SetDown(false)
				peer.send(events.next(50))
				settle()
				Await(t, "the status to be good again", func() bool { return componentAt(base, "sources.in").Error == "" })
			}

			t.Log("kill -9 loses nothing")
			for round := range 20 {
				if round%3 == 0 {
					sink.stall.Lock()
				}
				peer.send(events.next(100))
				time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
				if run.Kill(); round%3 == 0 {
					sink.stall.Unlock()
				}
				if peer.afterKill != nil {
					peer.afterKill()
				}
				run = p.Start()
			}
			settle()
			EqualUnordered(t, Distinct(sink.received()), events.sent)
		})
	}
}

// downstream is the other side of a sink. A new sink gets the contract's tests from an entry in downstreams.
type downstream struct {
	sink     string
	env      []string
	outage   *standin.Listener
	received func() []string
	// receiver is nil unless the sink posts to one.
	receiver *receiver
}

func posting(sink string) func(t *testing.T) downstream {
	return func(t *testing.T) downstream {
		r := startReceiver(t)
		return downstream{sink, []string{"PEER=" + r.url(), "KEY=" + standin.ServiceAccount(r.url()), "TOKEN=token"}, r.Listener, r.received, r}
	}
}

var downstreams = map[string]func(t *testing.T) downstream{
	"http":       posting(`{driver: "http", url: {env: "PEER"}, compression: "zstd"}`),
	"splunk_hec": posting(`{driver: "splunk_hec", url: {env: "PEER"}, token: {secret: "TOKEN"}}`),
	"google_secops": posting(`{driver: "google_secops", project: "p", region: "eu", instance: "i", log_type: "KIND_{kind}",
		endpoint: {env: "PEER"}, credentials: {secret: "KEY"}}`),
	"kafka": func(t *testing.T) downstream {
		kafka := startKafka(t)
		return downstream{
			`{driver: "kafka", brokers: [{env: "PEER"}], topic: "out", key: "kind"}`, []string{"PEER=" + kafka.Address()}, kafka.Listener,
			func() []string { return kafkaValues(t, kafka, "out") }, nil,
		}
	},
	"gcp_pubsub": func(t *testing.T) downstream {
		pubsub := startPubSub(t)
		return downstream{
			`{driver: "gcp_pubsub", project: "example", topic: "logs", attributes: kind: "kind"}`, []string{"PUBSUB_EMULATOR_HOST=" + pubsub.Address()}, pubsub.Listener,
			func() (events []string) {
				for _, message := range pubsub.Fake.Messages() {
					if strings.Contains(string(message.Data), `"kind":"`+message.Attributes["kind"]+`"`) {
						events = append(events, string(message.Data))
					}
				}
				return events
			}, nil,
		}
	},
	"aws_s3": func(t *testing.T) downstream {
		aws, env := startAWS(t)
		return downstream{`{driver: "aws_s3", bucket: "logs", prefix: "kind={kind}/", endpoint: {env: "PEER"}, max_wait: "50ms"}`, env, aws.Listener, func() (events []string) {
			contents, err := aws.Contents()
			Must(t, err)
			for key, content := range contents {
				if lines := Lines(unpacked(strings.NewReader(content))); strings.Contains(lines[0], `"kind":"`+key[5:6]+`"`) && strings.HasSuffix(key, ".ndjson.gz") {
					events = append(events, lines...)
				}
			}
			return events
		}, nil}
	},
}

func TestSinkContract(t *testing.T) {
	t.Parallel()
	for name, start := range downstreams {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			peer := start(t)
			p := Build(t, `sources: in: {driver: "file", path: "in", watch: "20ms"}
pipelines: a: [{from: "in"}, {fork: [{to: "copy"}]}, {parallel: [{to: "out"}], jobs: 2}]
sinks: {copy: {driver: "file", path: "copy"}, out: `+peer.sink+`}`)
			p.Env = peer.env
			var events ledger
			write := func() {
				p.Append("in", Text(events.next(3000)))
				p.AwaitLines("copy", len(events.sent))
			}
			arrive := func() {
				Await(t, "every event", func() bool { return len(Distinct(peer.received())) == len(events.sent) })
			}

			t.Log("it drains")
			run := p.Start()
			write()
			run.Stop()
			EqualUnordered(t, peer.received(), events.sent)

			t.Log("it says what is wrong, and reconnects")
			peer.outage.SetDown(true)
			run = p.Start()
			write()
			run.AwaitLog("will keep trying")
			peer.outage.SetDown(false)
			arrive()

			t.Log("what it has not delivered survives kill -9")
			peer.outage.SetDown(true)
			write()
			time.Sleep(500 * time.Millisecond) // long enough for a wrong checkpoint
			run.Kill()
			peer.outage.SetDown(false)
			p.Start()
			arrive()
		})
	}
}
