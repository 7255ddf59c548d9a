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
	// runsIn, if not nil, is told of the program, for a source that acknowledges in its state folder.
	runsIn func(p *Program)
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
	"kubernetes": kubernetesUpstream,
	"http": pushing("http", func(address string, events []string) bool {
		status, _ := request("http://"+address, Text(events))
		return status == http.StatusOK
	}),
	"splunk_hec": pushing("splunk_hec", func(address string, events []string) bool {
		status, _ := request("http://"+address+"/services/collector", `{"event":`+strings.Join(events, `}{"event":`)+"}")
		return status == http.StatusOK
	}),
	"otlp":     otlpUpstream,
	"journald": journalUpstream,
	"vector":   pushing("vector", func(address string, events []string) bool { return pushToVector(address, vectorRequest(events)) == nil }),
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
			if peer.runsIn != nil {
				peer.runsIn(p)
			}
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
				run.Kill()
				if round%3 == 0 {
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
