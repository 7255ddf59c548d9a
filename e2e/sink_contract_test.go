package e2e_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/standin"
)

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
	"clickhouse": posting(`{driver: "clickhouse", url: {env: "PEER"}, table: "logs", username: "u", password: {secret: "TOKEN"}}`),
	"google_secops": posting(`{driver: "google_secops", project: "p", region: "eu", instance: "i", log_type: "KIND_{kind}",
		endpoint: {env: "PEER"}, credentials: {secret: "KEY"}}`),
	"elasticsearch":  posting(`{driver: "elasticsearch", url: {env: "PEER"}, index: "logs-{lower(kind)}", auth: api_key: {secret: "TOKEN"}}`),
	"loki":           posting(`{driver: "loki", url: {env: "PEER"}, labels: kind: "kind", tenant: "a", auth: {username: "u", password: {secret: "TOKEN"}}}`),
	"otlp over HTTP": posting(`{driver: "otlp", url: {env: "PEER"}, body: "string(this)"}`),
	"otlp over gRPC": grpcDownstream,
	"syslog":         syslogDownstream,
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
	"aws_s3 parquet": parquetBucket,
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
