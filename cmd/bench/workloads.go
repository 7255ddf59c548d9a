package main

import (
	"cmp"
	"fmt"
	"strings"
)

// workload is a spec and its surroundings. By default it copies a file to the file out.ndjson.
type workload struct {
	name string
	shape
	// The parts of the spec. steps ends with a comma; more is whole declarations.
	source, steps, sink, more string
	// want gives how many events must be delivered, if not all.
	want func(*dataset) int
	// stage sets up whatever else than files the program talks to.
	stage stager
	env   []string
	// peerConfig names the peers' configurations for the same job, and floor a bare loop in floors.
	peerConfig, floor string
}

const (
	fileSource = `driver: "file", path: {env: "IN"}`
	filter     = `{where: "event_type == 'alert' and alert.severity <= 2"},`
	reshape    = `{select: {ts: "timestamp", src: "src_ip", dst: "dest_ip", port: "dest_port", kind: "upper(event_type)"}},`
	normalise  = `{select: {time: "to_epoch(timestamp, 'ms')", class_uid: {value: 4001}, activity: "lower(event_type)", uid: "string(flow_id)",
		"src.ip": "src_ip", "src.port": "src_port", "src.is_ours": "in_cidr(src_ip, '10.0.0.0/8')", "dst.ip": "dest_ip", "dst.port": "int(dest_port)",
		"dst.host": "tls.sni ?? http.hostname ?? dns.rrname", protocol: "lower(proto)", community: "community_id", packets: "flow.pkts", bytes: "flow.bytes",
		severity: "alert.severity ?? 0", signature: "alert.signature", method: "http.http_method", status: "http.status",
		is_web: "dest_port in [80, 443]", user: "parse_kv(kv).user"}},`
)

func (w workload) spec() string {
	source := cmp.Or(w.source, fileSource)
	if w.format != "" {
		source += fmt.Sprintf(", format: %q", w.format)
	}
	return fmt.Sprintf("sources: in: {%s}\npipelines: main: [{from: \"in\"}, %s {to: \"out\"}]\nsinks: out: {%s}\n%s\n",
		source, w.steps, cmp.Or(w.sink, `driver: "file", path: "out.ndjson"`), w.more)
}

func severe(d *dataset) int { return d.severe }

func exactly(count int) func(*dataset) int {
	return func(d *dataset) int { return min(count, d.total()) }
}

func repeated(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func rules(count int) workload {
	return workload{name: fmt.Sprint(count, " routing rules"), more: `sources: in: routing: {default: "rest", rules: [` +
		repeated(count, `{match_field: ".message.rule", match_value: "r%d", source_type: "t%[1]d"},`) + "]}"}
}

func subscribers(count int) workload {
	return workload{
		name: fmt.Sprint("subscribers: ", count), steps: `{fork: [{publish: "all"}]},` + filter, want: severe,
		more: "topics: all: {}\nsinks: none: driver: \"discard\"\n" + repeated(count, `pipelines: s%d: [{subscribe: "all"}, {where: "rule == 'r%[1]d'"}, {to: "none"}]`+"\n"),
	}
}

// workloads puts those of one shape side by side, since each shape is generated anew.
func workloads() []workload {
	const kafka, aws = `driver: "kafka", brokers: [{env: "PEER"}], `, `driver: "aws_s3", endpoint: {env: "PEER"}, `
	listener := func(driver string) string {
		return `driver: "` + driver + `", listen: {env: "LISTEN"}, anonymous: true`
	}
	all := []workload{
		{name: "filter", steps: filter, want: severe, peerConfig: "filter"},
		{
			name: "route and fan out", peerConfig: "route", want: func(d *dataset) int { return d.total() + d.alerts },
			steps: `{fork: [{where: "source_type == 'suricata_alert'"}, {to: "alerts"}]},`,
			more: `sinks: alerts: {driver: "file", path: "alerts.ndjson"}` + "\n" + `sources: in: routing: {default: "suricata_other",
				rules: [for t in ["dns", "alert"] {match_field: ".message.event_type", match_value: t, source_type: "suricata_\(t)"}]}`,
		},
		{name: "reshape", steps: reshape, peerConfig: "reshape"},
		{name: "deduplicate", steps: `{deduplicate: ["src_ip", "dest_ip", "dest_port"]},`, want: func(d *dataset) int { return d.connections }, peerConfig: "deduplicate"},
		{name: "splunk_hec source", source: listener("splunk_hec"), stage: post("/services/collector/event", `{"event":%s}`), peerConfig: "hec"},
		{name: "filter, one core", steps: filter, want: severe, env: []string{"GOMAXPROCS=1"}},
		{name: "reshape, one core", steps: reshape, env: []string{"GOMAXPROCS=1"}},
		{name: "filter, --admin", steps: filter, want: severe, env: []string{"PIPEC_ADMIN=127.0.0.1:0"}},
		{name: "copy"},
		{name: "set, rename, drop", steps: `{set: {site: {value: "a"}, web: "dest_port == 443"}}, {rename: src: "src_ip"}, {drop: ["note", "flow.start"]},`},
		{name: "20-field parser", steps: normalise},
		{name: "merge parse_kv", steps: `{merge: "parse_kv(kv)"},`},
		{name: "regex filter", steps: `{where: "alert.signature matches 'host[0-9]+.example' or note matches 'denied.*root'"},`, want: func(d *dataset) int { return d.alerts }},
		{name: "redact", steps: `{redact: ["user=u[0-9]+", "[a-z]+@[a-z.]+"]},`},
		{name: "unroll", steps: filter + `{set: list: "[1, 2]"}, {unroll: "list"},`, want: func(d *dataset) int { return 2 * d.severe }},
		{name: "sample", steps: `{sample: 10},`, want: func(d *dataset) int { return (d.total() + 9) / 10 }},
		{name: "parallel, routed", steps: `{parallel: [` + reshape + `], route_by: "src_ip"},`},
		{name: "lookup in 10 rows", steps: `{set: owner: "lookup('t', key % 10).owner"},`, more: table, stage: tableOf(10)},
		{name: "lookup in 1 million rows", steps: `{set: owner: "lookup('t', key).owner"},`, more: table, stage: tableOf(1e6)},
		rules(3), rules(500), subscribers(1), subscribers(50),
		{name: "stdin to stdout", source: `driver: "stdin"`, sink: `driver: "stdout"`, stage: pipes},
		{name: "followed file", source: fileSource + `, watch: "1s"`, stage: untilDelivered},
		{name: "store sink", sink: `driver: "store", path: "store"`, stage: storeSink},
		{name: "store source", source: `driver: "store", path: "store"`, stage: storeSource},
		{name: "http source", source: listener("http"), stage: post("/", "%s\n")},
		{name: "http sink", sink: `driver: "http", url: {env: "PEER"}`, stage: receive("\n")},
		{
			name: "disk buffer", steps: `{fork: [{publish: "all"}]}, {where: "key < 0"},`, stage: untilDelivered,
			more: "topics: all: {}\n" + `pipelines: rest: [{subscribe: "all", buffer: "disk"}, {to: "out"}]`,
		},
		{name: "splunk_hec sink", sink: `driver: "splunk_hec", url: {env: "PEER"}, token: {secret: "TOKEN"}`, stage: receive(`"event":`)},
		{
			name: "kafka to kafka", source: kafka + `topics: ["in"], group: "g", source_type: "x"`, steps: `{where: "dest_port > 0"},`,
			sink: kafka + `topic: "out"`, stage: kafkaBroker, floor: "kafka",
		},
		{name: "gcp_pubsub source", source: `driver: "gcp_pubsub", project: "example", subscription: "logs", source_type: "x"`, sink: discard, stage: subscription, floor: "pubsub"},
		{name: "aws_s3 source, gzip", source: aws + `queue_url: "http://127.0.0.1/0/q", source_type: "x"`, sink: discard, stage: bucketSource, floor: "s3"},
		{name: "aws_s3 sink, gzip", sink: aws + `bucket: "logs"`, stage: bucketSink},
		{name: "cloudtrail", shape: shape{format: "cloudtrail"}, steps: filter, want: severe},
		{name: "suricata", shape: shape{format: "suricata"}, steps: filter, want: severe},
		{name: "lines", shape: shape{format: "lines"}},
		{name: "zeek_tsv", shape: shape{format: "zeek_tsv"}},
		{name: "vpc_flow", shape: shape{format: "vpc_flow"}},
		{name: "csv", shape: shape{format: "csv"}},
		{name: "syslog format", shape: shape{format: "syslog"}},
		{name: "syslog source", shape: shape{format: "syslog"}, source: listener("syslog") + `, protocol: "tcp"`, stage: stream},
		{name: "100 B events", shape: shape{size: small}, steps: reshape},
		{name: "summarize, 10 keys", shape: shape{size: small}, steps: `{set: k: "key % 10"}, {summarize: n: "count()", by: ["k"]},`, want: exactly(10)},
		{name: "summarize, 1 million keys", shape: shape{size: small}, steps: `{set: k: "key % 1000000"}, {summarize: n: "count()", by: ["k"]},`, want: exactly(1e6)},
		{name: "deduplicate, 1 million keys", shape: shape{size: small}, steps: `{deduplicate: ["key % 1000000"]},`, want: exactly(1e6)},
		{name: "20 KB events", shape: shape{size: large}, steps: reshape},
		{name: "filter, 10,000 files", shape: shape{files: 10_000}, steps: filter, want: severe},
		{name: "filter, gzip", shape: shape{isGzip: true}, steps: filter, want: severe},
		{name: "filter, non-ASCII", shape: shape{isNonASCII: true}, steps: filter, want: severe, peerConfig: "filter"},
		{name: "filter, spaced", shape: shape{isSpaced: true}, steps: filter, want: severe, peerConfig: "filter"},
	}
	untidy := shape{isShuffled: true, isSpaced: true}
	return append(all,
		workload{name: "filter, shuffled and spaced", shape: untidy, steps: filter, want: severe, peerConfig: "filter"},
		workload{name: "reshape, shuffled and spaced", shape: untidy, steps: reshape, peerConfig: "reshape"})
}

const (
	table   = `tables: t: {path: "table.csv", key: "id"}`
	discard = `driver: "discard"`
)
