package e2e_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/standin"
)

// joinIdly returns once the group has given the new member a partition.
func joinIdly(t *testing.T, kafka *standin.Kafka) (leave func()) {
	var hasShare atomic.Bool
	client, err := kgo.NewClient(kgo.SeedBrokers(kafka.Address()), kgo.ConsumerGroup("g"), kgo.ConsumeTopics("in"), kgo.DisableAutoCommit(),
		kgo.OnPartitionsAssigned(func(_ context.Context, _ *kgo.Client, share map[string][]int32) { hasShare.Store(len(share["in"]) > 0) }))
	Must(t, err)
	Await(t, "a rebalance", hasShare.Load)
	return client.Close
}

func TestKafkaRoutesRecordsAndSetsBadOnesAside(t *testing.T) {
	t.Parallel()
	kafka := startKafka(t)
	p := Build(t, `sources: in: {driver: "kafka", brokers: [{env: "PEER"}], topics: ["in"], group: "g", routing: {default: "other", rules: [
	{match_field: ".headers.kind", match_value: "last", source_type: "header"},
	{match_field: ".key", match_value: "text", source_type: "text"},
]}}
parsers: text: format: "lines"
pipelines: a: [{from: "in"}, {set: {topic: "$meta.topic", big: "big == null ? null : replace(big, 'x', big)"}}, {to: "out"}]
sinks: out: {driver: "kafka", brokers: [{env: "PEER"}], topic: "o{to ?? 'ut'}", headers: type: "source_type", compression: "none"}`)
	p.Env = []string{"PEER=" + kafka.Address()}
	record := func(key, value string, headers ...kgo.RecordHeader) *kgo.Record {
		return &kgo.Record{Topic: "in", Key: []byte(key), Value: []byte(value), Headers: headers}
	}
	Must(t, kafka.Produce(
		record("", `{"n":1}`, kgo.RecordHeader{Key: "kind", Value: []byte("first")}, kgo.RecordHeader{Key: "kind", Value: []byte("last")}),
		record("text", "plain"), record("", "oops"), record("", `{"big":"`+strings.Repeat("x", 1100)+`"}`),
		record("", `{"to":"dd"}`), record("", `{"to":"/"}`), record("", `{"n":2}`), &kgo.Record{Topic: "in"}))
	run := p.Start()
	Await(t, "commits past the tombstone", func() bool { return committed(kafka) == 8 })
	run.Stop()
	EqualUnordered(t, kafkaValues(t, kafka, "out"), []string{
		`{"n":1,"source_type":"header","topic":"in"}`, `{"message":"plain","source_type":"text","topic":"in"}`, `{"n":2,"source_type":"other","topic":"in"}`,
	})
	expectDeadLetters(t, p.Lines(DeadLetters), []string{`"topic":"in","partition":2,"offset":0`, "MESSAGE_TOO_LARGE", "no topic of the name", "no valid name"})
}

func TestKafkaMembersJoinAndLeaveUnderLoad(t *testing.T) {
	t.Parallel()
	kafka, sink := startKafka(t), startReceiver(t)
	built := Build(t, `sources: in: {driver: "kafka", brokers: [{env: "PEER"}], topics: ["in"], group: "g", source_type: "x"}
pipelines: a: [{from: "in"}, {drop: ["source_type"]}, {to: "out"}]
sinks: out: {driver: "http", url: {env: "SINK"}}`)
	built.Env = []string{"PEER=" + kafka.Address(), "SINK=" + sink.url()}
	var events ledger
	highest := 0
	under := func(members int) {
		Await(t, fmt.Sprint(members, " members"), func() bool {
			produce(t, kafka, events.next(200))
			now := committed(kafka)
			if now < highest || now > len(sink.received()) {
				t.Fatalf("the commits went from %d to %d, with %d delivered", highest, now, len(sink.received()))
			}
			highest = now
			info := kafka.Cluster.GroupInfo("g")
			return info != nil && info.State == "Stable" && len(info.Members) == members &&
				!slices.ContainsFunc(info.Members, func(m kfake.GroupMember) bool { return m.NumAssigned() == 0 })
		})
	}
	older := built.Fresh(t).Start()
	under(1)
	for range 2 {
		newer := built.Fresh(t).Start()
		under(2)
		older.Stop()
		older = newer
		under(1)
	}
	Await(t, "every commit", func() bool { return committed(kafka) == len(events.sent) })
	EqualUnordered(t, sink.received(), events.sent)
}

func TestKafkaWithMutualTLSAndSASL(t *testing.T) {
	t.Parallel()
	built := Build(t, `sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, for i, _ in _mechanisms {fork: [{to: "\(i)"}]}, {to: "none"}]
_mechanisms: ["PLAIN", "scram-sha-256", "SCRAM-SHA-512"]
sinks: none: driver: "discard"
sinks: {for i, m in _mechanisms {"\(i)": {
	driver: "kafka", brokers: [{env: "PEER"}], topic: "out", tls: {ca: "cert.pem", cert: "cert.pem", key: "key.pem"}
	sasl: {mechanism: m, username: "kim", password: {secret: "PASSWORD"}}
}}}`)
	config := built.Certificate()
	config.ClientAuth = tls.RequireAndVerifyClientCert
	listener := listen(t)
	listener.Listener = tls.NewListener(listener.Listener, config)
	kafka, err := standin.StartKafka(listener, []string{"out"}, kfake.EnableSASL(),
		kfake.Superuser("PLAIN", "kim", "right"), kfake.Superuser("SCRAM-SHA-256", "kim", "right"), kfake.Superuser("SCRAM-SHA-512", "kim", "right"))
	Must(t, err)
	defer kafka.Cluster.Close()

	built.Env = []string{"PEER=" + kafka.Address(), "PASSWORD=right"}
	built.Run(strings.NewReader("{}")).Expect(0)
	built.Env[1] = "PASSWORD=marker"
	run := built.Command()
	run.Stdin = strings.NewReader("{}")
	run.Go().AwaitLog("will keep trying")
	if strings.Contains(run.Log(), "marker") {
		t.Error("the password is in the log")
	}
	total := int64(0)
	for _, partition := range kafka.Cluster.PartitionInfos("out") {
		total += partition.HighWatermark
	}
	if total != 3 {
		t.Errorf("%d records arrived", total)
	}
}

func TestReplicasShareAKeyedTopicAndTakeOverFromAKilledOne(t *testing.T) {
	t.Parallel()
	kafka := startKafka(t)
	built := Build(t, `name: "x"
sources: in: {driver: "file", path: {env: "IN"}, source_type: "app"}
topics: keyed: kafka: {brokers: [{env: "PEER"}], topic: "in", key: "n % 50"}
pipelines: ingest: [{from: "in"}, {publish: "keyed"}]
pipelines: core: [{subscribe: "keyed"}, {where: "$meta.name == 'in' and source_type == 'app'"}, {to: "out"}]
sinks: out: {driver: "file", path: {env: "OUT"}, body: "$raw"}
deployments: {edge: pipelines: ["ingest"], core: {pipelines: ["core"], replicas: 2}}`)
	var events ledger
	publish := func() {
		edge := built.Fresh(t)
		edge.Env = []string{"PEER=" + kafka.Address(), "IN=in"}
		edge.Append("in", Text(events.next(1000)))
		edge.Run(nil, "--deployment", "edge").Expect(0)
	}
	built.Env = []string{"PEER=" + kafka.Address(), "OUT=out", "PIPEC_DEPLOYMENT=core"}
	a, b := built.Fresh(t), built.Fresh(t)
	a.Start()
	victim := b.Start()
	Await(t, "both replicas", func() bool {
		info := kafka.Cluster.GroupInfo("x.keyed.core")
		return info != nil && len(info.Members) == 2 && info.Members[0].NumAssigned() == 2 && info.Members[1].NumAssigned() == 2
	})
	arrive := func() {
		Await(t, "every event", func() bool { return len(Distinct(append(a.Lines("out"), b.Lines("out")...))) == len(events.sent) })
	}
	publish()
	arrive()
	for _, event := range events.sent[50:] {
		if n := slices.Index(events.sent, event); slices.Contains(a.Lines("out"), event) != slices.Contains(a.Lines("out"), events.sent[n%50]) {
			t.Fatalf("the key %d is on both replicas", n%50)
		}
	}
	if len(b.Lines("out")) == 0 {
		t.Fatal("one replica got nothing")
	}
	victim.Kill()
	publish()
	arrive()
}
