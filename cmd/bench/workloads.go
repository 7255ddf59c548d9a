package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// workload is a spec and its surroundings. By default it copies a file to the file out.ndjson.
type workload struct {
	name string
	shape
	// The parts of the spec. steps ends with a comma; more is whole declarations.
	imports, source, steps, sink, more string
	// sigmaRules is how many rules are written to the file sigmaFile, beside the spec.
	sigmaRules int
	// want gives how many events must be delivered, if not all.
	want func(*dataset) int
	// stage sets up whatever else than files the program talks to.
	stage stager
	env   []string
	// peerConfig names the peers' configurations for the same job, and floor is copyWorkload or a key of floors.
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
	return w.imports + fmt.Sprintf("sources: in: {%s}\npipelines: main: [{from: \"in\"}, %s {to: \"out\"}]\nsinks: out: {%s}\n%s\n",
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
	return workload{name: fmt.Sprint(count, " routing rules"), floor: copyWorkload, more: `sources: in: routing: {default: "rest", rules: [` +
		repeated(count, `{match_field: ".message.rule", match_value: "r%d", source_type: "t%[1]d"},`) + "]}"}
}

func containsRules(count int) workload {
	return workload{name: fmt.Sprint(count, " routing rules by contains"), floor: copyWorkload, more: `sources: in: routing: {default: "rest", rules: [` +
		repeated(count, `{match_field: ".message.kv", match_type: "contains", match_value: "user=u%dx", source_type: "t%[1]d"},`) + "]}"}
}

func subscribers(count int) workload {
	return workload{
		name: fmt.Sprint("subscribers: ", count), floor: copyWorkload, steps: `{fork: [{publish: "all"}]},` + filter, want: severe,
		more: "topics: all: {}\nsinks: none: driver: \"discard\"\n" + repeated(count, `pipelines: s%d: [{subscribe: "all"}, {where: "rule == 'r%[1]d'"}, {to: "none"}]`+"\n"),
	}
}

// workloads puts those of one shape side by side, since each shape is generated anew.
func workloads() []workload {
	const kafka, aws = `driver: "kafka", brokers: [{env: "PEER"}], `, `driver: "aws_s3", endpoint: {env: "PEER"}, `
	listener := func(driver string) string {
		return `driver: "` + driver + `", listen: {env: "LISTEN"}, anonymous: true`
	}
	lines := sender{path: "/", encode: enveloped("%s\n")}
	all := []workload{
		{name: "filter", steps: filter, want: severe, peerConfig: "filter"},
		{
			name: "route and fan out", floor: copyWorkload, peerConfig: "route", want: func(d *dataset) int { return d.total() + d.alerts },
			steps: `{fork: [{where: "source_type == 'suricata_alert'"}, {to: "alerts"}]},`,
			more: `sinks: alerts: {driver: "file", path: "alerts.ndjson"}` + "\n" + `sources: in: routing: {default: "suricata_other",
				rules: [for t in ["dns", "alert"] {match_field: ".message.event_type", match_value: t, source_type: "suricata_\(t)"}]}`,
		},
		{name: "reshape", steps: reshape, peerConfig: "reshape"},
		{name: "deduplicate", floor: copyWorkload, steps: `{deduplicate: ["src_ip", "dest_ip", "dest_port"]},`, want: func(d *dataset) int { return d.connections }, peerConfig: "deduplicate"},
		{name: "splunk_hec source", floor: "HTTP server", source: listener("splunk_hec"), stage: sender{path: "/services/collector/event", encode: enveloped(`{"event":%s}` + "\n")}.stage, peerConfig: "hec"},
		{name: "filter, one core", steps: filter, want: severe, env: []string{"GOMAXPROCS=1"}},
		{name: "reshape, one core", steps: reshape, env: []string{"GOMAXPROCS=1"}},
		{name: "filter, --admin", steps: filter, want: severe, env: []string{"PIPEC_ADMIN=127.0.0.1:0"}},
		{name: copyWorkload, floor: "read and write"},
		{name: "set, rename, drop", floor: copyWorkload, steps: `{set: {site: {value: "a"}, web: "dest_port == 443"}}, {rename: src: "src_ip"}, {drop: ["note", "flow.start"]},`},
		{name: "20-field parser", floor: copyWorkload, steps: normalise},
		{name: "merge parse_kv", floor: copyWorkload, steps: `{merge: "parse_kv(kv)"},`},
		{name: "regex filter", floor: copyWorkload, steps: `{where: "alert.signature matches 'host[0-9]+.example' or note matches 'denied.*root'"},`, want: func(d *dataset) int { return d.alerts }},
		{name: "redact", floor: copyWorkload, steps: `{redact: ["user=u[0-9]+", "[a-z]+@[a-z.]+"]},`},
		{name: "redact, no match", floor: copyWorkload, steps: `{redact: ["password=[^ ]+", "[a-z]+@[a-z.]+"]},`},
		{name: "unroll", floor: copyWorkload, steps: filter + `{set: list: "[1, 2]"}, {unroll: "list"},`, want: func(d *dataset) int { return 2 * d.severe }},
		{name: "sample", floor: copyWorkload, steps: `{sample: 10},`, want: func(d *dataset) int { return (d.total() + 9) / 10 }},
		{name: "parallel, routed", floor: copyWorkload, steps: `{parallel: [` + reshape + `], route_by: "src_ip"},`},
		{name: "lookup in 10 rows", floor: copyWorkload, steps: `{set: owner: "lookup('t', key % 10).owner"},`, more: table, stage: tableOf(10)},
		{name: "lookup in 1 million rows", floor: copyWorkload, steps: `{set: owner: "lookup('t', key).owner"},`, more: table, stage: tableOf(1e6)},
		rules(3), rules(500), containsRules(1000), sigma(1000), sigma(10_000), subscribers(1), subscribers(50),
		{name: "stdin to stdout", floor: "read and write", source: `driver: "stdin"`, sink: `driver: "stdout"`, stage: pipes},
		{name: "followed file", floor: "read and write", source: fileSource + `, watch: "1s"`, stage: untilDelivered},
		{name: "store sink", floor: "zstd", sink: `driver: "store", path: "store"`, stage: storeSink},
		parquetLake(),
		{name: "store source", floor: "unzstd", source: `driver: "store", path: "store"`, stage: storeSource},
		{name: "http source", floor: "HTTP server", source: listener("http"), stage: lines.stage},
		{name: "socket source", floor: "TCP server", source: listener("socket"), stage: stream},
		{name: "vector source", floor: copyWorkload, source: listener("vector"), stage: sender{"/vector.Vector/PushEvents", vectorRequest, true}.stage},
		{name: "http sink", floor: "HTTP client", sink: `driver: "http", url: {env: "PEER"}`, stage: receive("\n")},
		{
			name: "disk buffer", floor: copyWorkload, steps: `{fork: [{publish: "all"}]}, {where: "key < 0"},`, stage: untilDelivered,
			more: "topics: all: {}\n" + `pipelines: rest: [{subscribe: "all", buffer: "disk"}, {to: "out"}]`,
		},
		{name: "otlp sink", floor: "OTLP client", sink: `driver: "otlp", url: {env: "PEER"}`, stage: receive("dest_port")},
		{name: "syslog sink", floor: "TCP client", sink: `driver: "syslog", address: {env: "PEER"}, framing: "newline"`, stage: receiveLines},
		{name: "splunk_hec sink", floor: "HEC client", sink: `driver: "splunk_hec", url: {env: "PEER"}, token: {secret: "TOKEN"}`, stage: receive(`"event":`)},
		{name: "clickhouse sink", floor: "gzip client", sink: `driver: "clickhouse", url: {env: "PEER"}, table: "logs"`, stage: clickHouseTable},
		{
			name: "kafka to kafka", source: kafka + `topics: ["in"], group: "g", source_type: "x"`, steps: `{where: "dest_port > 0"},`,
			sink: kafka + `topic: "out"`, stage: kafkaBroker, floor: "franz-go",
		},
		{name: "gcp_pubsub source", source: `driver: "gcp_pubsub", project: "example", subscription: "logs", source_type: "x"`, sink: discard, stage: subscription, floor: "Receive"},
		{name: "gcp_pubsub sink", floor: "Publish", sink: `driver: "gcp_pubsub", project: "example", topic: "logs"`, stage: topic},
		{
			name: "google_secops sink", floor: "base64 client", stage: receive(`"data":`),
			sink: `driver: "google_secops", project: "p", region: "eu", instance: "i", log_type: "EVE", endpoint: {env: "PEER"}, credentials: {secret: "KEY"}`,
		},
		{name: "aws_s3 source, gzip", source: aws + `queue_url: "http://127.0.0.1/0/q", source_type: "x"`, sink: discard, stage: bucketSource, floor: "GetObject"},
		{name: "aws_s3 sink, gzip", floor: "PutObject", sink: aws + `bucket: "logs"`, stage: bucketSink},
		{name: "trickle over http", floor: "HTTP server", shape: shape{isTrickle: true}, source: listener("http"), stage: lines.stage},
		{name: "trickle into a followed file", shape: shape{isTrickle: true}, source: fileSource + `, watch: "1s"`, stage: growingFile},
		{name: "cloudtrail", shape: shape{format: "cloudtrail"}, steps: filter, want: severe},
		{name: "suricata", shape: shape{format: "suricata"}, steps: filter, want: severe},
		{name: "lines", floor: "json.Marshal", shape: shape{format: "lines"}},
		accessLog(), firewall(), firewallAmong(74), containerByStart(), containerByTraces(),
		{name: "zeek_tsv", floor: "bytes.Fields", shape: shape{format: "zeek_tsv"}},
		{name: "vpc_flow", floor: "bytes.Fields", shape: shape{format: "vpc_flow"}},
		{name: "csv", floor: "encoding/csv", shape: shape{format: "csv"}},
		{name: "w3c", floor: "bytes.Fields", shape: shape{format: "w3c"}},
		{name: "cloudwatch", floor: "json.Marshal", shape: shape{format: "cloudwatch"}},
		{name: "winlog", floor: "json.Marshal", shape: shape{format: "winlog"}},
		{name: "syslog format", floor: "bytes.Fields", shape: shape{format: "syslog"}},
		{name: "syslog source", floor: "bytes.Fields", shape: shape{format: "syslog"}, source: listener("syslog") + `, protocol: "tcp"`, stage: stream},
		{name: "100 B events", shape: shape{size: small}, steps: reshape},
		{name: "summarize, 10 keys", floor: copyWorkload, shape: shape{size: small}, steps: `{set: k: "key % 10"}, {summarize: n: "count()", by: ["k"]},`, want: exactly(10)},
		{name: "summarize, 1 million keys", floor: copyWorkload, shape: shape{size: small}, steps: `{set: k: "key % 1000000"}, {summarize: n: "count()", by: ["k"]},`, want: exactly(1e6)},
		{name: "deduplicate, 1 million keys", floor: copyWorkload, shape: shape{size: small}, steps: `{deduplicate: ["key % 1000000"]},`, want: exactly(1e6)},
		podLogs(1), podLogs(500),
		{name: "20 KB events", shape: shape{size: large}, steps: reshape},
		{name: "10,000 files", floor: "read and write", shape: shape{files: 10_000}},
		{name: "gzip file", floor: "gunzip", shape: shape{isGzip: true}},
		{name: "filter, non-ASCII", shape: shape{isNonASCII: true}, steps: filter, want: severe, peerConfig: "filter"},
		{name: "filter, spaced", shape: shape{isSpaced: true}, steps: filter, want: severe, peerConfig: "filter"},
	}
	all = slices.Concat(all, otlpWorkloads(), journalWorkloads(), searchWorkloads(), readyWorkloads())
	untidy := shape{isShuffled: true, isSpaced: true}
	return append(all,
		workload{name: "filter, shuffled and spaced", shape: untidy, steps: filter, want: severe, peerConfig: "filter"},
		workload{name: "reshape, shuffled and spaced", shape: untidy, steps: reshape, peerConfig: "reshape"})
}

const (
	table   = `tables: t: {path: "table.csv", key: "id"}`
	discard = `driver: "discard"`
)
