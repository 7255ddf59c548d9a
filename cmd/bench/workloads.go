package main

import (
	"fmt"
	"slices"
)

// Parts of specs that several workloads share.
const (
	fileSource     = `driver: "file", path: {env: "IN"}`
	followedSource = fileSource + `, watch: "1s"`
	fileSink       = `driver: "file", path: "` + outputFile + `"`
	discard        = `driver: "discard"`
	table          = `tables: t: {path: "table.csv", key: "id"}`
	filter         = `{where: "event_type == 'alert' and alert.severity <= 2"},`
	reshape        = `{select: {ts: "timestamp", src: "src_ip", dst: "dest_ip", port: "dest_port", kind: "upper(event_type)"}},`
	normalise      = `{select: {time: "to_epoch(timestamp, 'ms')", class_uid: {value: 4001}, activity: "lower(event_type)", uid: "string(flow_id)",
		"src.ip": "src_ip", "src.port": "src_port", "src.is_ours": "in_cidr(src_ip, '10.0.0.0/8')", "dst.ip": "dest_ip", "dst.port": "int(dest_port)",
		"dst.host": "tls.sni ?? http.hostname ?? dns.rrname", protocol: "lower(proto)", community: "community_id", packets: "flow.pkts", bytes: "flow.bytes",
		severity: "alert.severity ?? 0", signature: "alert.signature", method: "http.http_method", status: "http.status",
		is_web: "dest_port in [80, 443]", user: "parse_kv(kv).user"}},`
)

// routing declares count routing rules, made from a format that takes the rule's index.
func routing(count int, rule string) string {
	return `sources: in: routing: {default: "rest", rules: [` + repeated(count, rule) + "]}"
}

func rules(count int) workload {
	const rule = `{match_field: ".message.rule", match_value: "r%d", source_type: "t%[1]d"},`
	return workload{name: fmt.Sprint(count, " routing rules"), floor: copyWorkload, more: routing(count, rule)}
}

func containsRules(count int) workload {
	const rule = `{match_field: ".message.kv", match_type: "contains", match_value: "user=u%dx", source_type: "t%[1]d"},`
	return workload{name: fmt.Sprint(count, " routing rules by contains"), floor: copyWorkload, more: routing(count, rule)}
}

func subscribers(count int) workload {
	const subscriber = `pipelines: s%d: [{subscribe: "all"}, {where: "rule == 'r%[1]d'"}, {to: "none"}]` + "\n"
	return workload{
		name: fmt.Sprint("subscribers: ", count), floor: copyWorkload, want: severe,
		steps: `{fork: [{publish: "all"}]},` + filter,
		more:  "topics: all: {}\nsinks: none: driver: \"discard\"\n" + repeated(count, subscriber),
	}
}

// listeningSource gives a source that listens on the scene's address.
func listeningSource(driver string) string {
	return `driver: "` + driver + `", listen: {env: "LISTEN"}, anonymous: true`
}

var (
	lineSender   = sender{path: "/", encode: enveloped("%s\n")}
	hecSender    = sender{path: "/services/collector/event", encode: enveloped(`{"event":%s}` + "\n")}
	vectorSender = sender{path: "/vector.Vector/PushEvents", encode: vectorRequest, isGRPC: true}
)

// workloads gives all workloads, in the order of the table. Those of one shape should be neighbours, because the
// input is generated again whenever the shape changes.
func workloads() []workload {
	return slices.Concat(
		basicWorkloads(), stepWorkloads(), driverWorkloads(), serviceWorkloads(), trickleWorkloads(), formatWorkloads(),
		shapeWorkloads(), otlpWorkloads(), journalWorkloads(), searchWorkloads(), readyWorkloads(), untidyWorkloads(),
	)
}

// basicWorkloads are everyday jobs, most of which the peers do too.
func basicWorkloads() []workload {
	return []workload{
		{name: "filter", steps: filter, want: severe, peerConfig: "filter"},
		{
			name: "route and fan out", floor: copyWorkload, peerConfig: "route", want: func(d *dataset) int { return d.total() + d.alerts },
			steps: `{fork: [{where: "source_type == 'suricata_alert'"}, {to: "alerts"}]},`,
			more: `sinks: alerts: {driver: "file", path: "alerts.ndjson"}` + "\n" + `sources: in: routing: {default: "suricata_other",
				rules: [for t in ["dns", "alert"] {match_field: ".message.event_type", match_value: t, source_type: "suricata_\(t)"}]}`,
		},
		{name: "reshape", steps: reshape, peerConfig: "reshape"},
		{
			name: "deduplicate", floor: copyWorkload,
			steps: `{deduplicate: ["src_ip", "dest_ip", "dest_port"]},`,
			want:  func(d *dataset) int { return d.connections }, peerConfig: "deduplicate",
		},
		{
			name: "splunk_hec source", floor: "HTTP server",
			source: listeningSource("splunk_hec"),
			stage:  hecSender.stage, peerConfig: "hec",
		},
		{name: "filter, one core", steps: filter, want: severe, env: []string{"GOMAXPROCS=1"}},
		{name: "reshape, one core", steps: reshape, env: []string{"GOMAXPROCS=1"}},
		{name: "filter, --admin", steps: filter, want: severe, env: []string{"PIPEC_ADMIN=127.0.0.1:0"}},
	}
}

// stepWorkloads measure one kind of step each, against a plain copy.
func stepWorkloads() []workload {
	return []workload{
		{name: copyWorkload, floor: "read and write"},
		{
			name: "set, rename, drop", floor: copyWorkload,
			steps: `{set: {site: {value: "a"}, web: "dest_port == 443"}}, {rename: src: "src_ip"}, {drop: ["note", "flow.start"]},`,
		},
		{name: "20-field parser", floor: copyWorkload, steps: normalise},
		{name: "merge parse_kv", floor: copyWorkload, steps: `{merge: "parse_kv(kv)"},`},
		{
			name: "regex filter", floor: copyWorkload,
			steps: `{where: "alert.signature matches 'host[0-9]+.example' or note matches 'denied.*root'"},`,
			want:  func(d *dataset) int { return d.alerts },
		},
		{name: "redact", floor: copyWorkload, steps: `{redact: ["user=u[0-9]+", "[a-z]+@[a-z.]+"]},`},
		{name: "redact, no match", floor: copyWorkload, steps: `{redact: ["password=[^ ]+", "[a-z]+@[a-z.]+"]},`},
		{
			name: "unroll", floor: copyWorkload,
			steps: filter + `{set: list: "[1, 2]"}, {unroll: "list"},`,
			want:  func(d *dataset) int { return 2 * d.severe },
		},
		{name: "sample", floor: copyWorkload, steps: `{sample: 10},`, want: func(d *dataset) int { return (d.total() + 9) / 10 }},
		{name: "parallel, routed", floor: copyWorkload, steps: `{parallel: [` + reshape + `], route_by: "src_ip"},`},
		{
			name: "lookup in 10 rows", floor: copyWorkload,
			steps: `{set: owner: "lookup('t', key % 10).owner"},`,
			more:  table,
			stage: tableOf(10),
		},
		{
			name: "lookup in 1 million rows", floor: copyWorkload,
			steps: `{set: owner: "lookup('t', key).owner"},`,
			more:  table,
			stage: tableOf(1e6),
		},
		rules(3),
		rules(500),
		containsRules(1000),
		sigma(1000),
		sigma(10_000),
		subscribers(1),
		subscribers(50),
	}
}

// driverWorkloads measure sources and sinks of files and plain protocols.
func driverWorkloads() []workload {
	return []workload{
		{name: "stdin to stdout", floor: "read and write", source: `driver: "stdin"`, sink: `driver: "stdout"`, stage: pipes},
		{name: "followed file", floor: "read and write", source: followedSource, stage: untilDelivered},
		{name: "store sink", floor: "zstd", sink: `driver: "store", path: "store"`, stage: storeSink},
		parquetLake(),
		{name: "store source", floor: "unzstd", source: `driver: "store", path: "store"`, stage: storeSource},
		{name: "http source", floor: "HTTP server", source: listeningSource("http"), stage: lineSender.stage},
		{name: "socket source", floor: "TCP server", source: listeningSource("socket"), stage: stream},
		{name: "vector source", floor: copyWorkload, source: listeningSource("vector"), stage: vectorSender.stage},
		{name: "http sink", floor: "HTTP client", sink: `driver: "http", url: {env: "PEER"}`, stage: receive("\n")},
		{
			name: "disk buffer", floor: copyWorkload, steps: `{fork: [{publish: "all"}]}, {where: "key < 0"},`, stage: untilDelivered,
			more: "topics: all: {}\n" + `pipelines: rest: [{subscribe: "all", buffer: "disk"}, {to: "out"}]`,
		},
		{name: "otlp sink", floor: "OTLP client", sink: `driver: "otlp", url: {env: "PEER"}`, stage: receive("dest_port")},
		{
			name: "syslog sink", floor: "TCP client",
			sink:  `driver: "syslog", address: {env: "PEER"}, framing: "newline"`,
			stage: receiveLines,
		},
		{
			name: "splunk_hec sink", floor: "HEC client",
			sink:  `driver: "splunk_hec", url: {env: "PEER"}, token: {secret: "TOKEN"}`,
			stage: receive(`"event":`),
		},
		{
			name: "clickhouse sink", floor: "gzip client",
			sink:  `driver: "clickhouse", url: {env: "PEER"}, table: "logs"`,
			stage: clickHouseTable,
		},
	}
}

// serviceWorkloads measure the drivers of brokers and cloud services.
func serviceWorkloads() []workload {
	const kafka = `driver: "kafka", brokers: [{env: "PEER"}], `
	const bucket = `driver: "aws_s3", endpoint: {env: "PEER"}, `
	return []workload{
		{
			name: "kafka to kafka", source: kafka + `topics: ["in"], group: "g", source_type: "x"`, steps: `{where: "dest_port > 0"},`,
			sink: kafka + `topic: "out"`, stage: kafkaBroker, floor: "franz-go",
		},
		{
			name:   "gcp_pubsub source",
			source: `driver: "gcp_pubsub", project: "example", subscription: "logs", source_type: "x"`,
			sink:   discard,
			stage:  subscription, floor: "Receive",
		},
		{name: "gcp_pubsub sink", floor: "Publish", sink: `driver: "gcp_pubsub", project: "example", topic: "logs"`, stage: topic},
		{
			name: "google_secops sink", floor: "base64 client", stage: receive(`"data":`),
			sink: `driver: "google_secops", project: "p", region: "eu", instance: "i", log_type: "EVE", endpoint: {env: "PEER"}, credentials: {secret: "KEY"}`,
		},
		{
			name:   "aws_s3 source, gzip",
			source: bucket + `queue_url: "` + queueURL + `", source_type: "x"`,
			sink:   discard,
			stage:  bucketSource, floor: "GetObject",
		},
		{name: "aws_s3 sink, gzip", floor: "PutObject", sink: bucket + `bucket: "logs"`, stage: bucketSink},
	}
}

// trickleWorkloads send single events, to measure the cost of waking up.
func trickleWorkloads() []workload {
	return []workload{
		{
			name: "trickle over http", floor: "HTTP server", shape: shape{isTrickle: true},
			source: listeningSource("http"),
			stage:  lineSender.stage,
		},
		{name: "trickle into a followed file", shape: shape{isTrickle: true}, source: followedSource, stage: growingFile},
	}
}

// formatWorkloads measure the reading of each format.
func formatWorkloads() []workload {
	return []workload{
		{name: "cloudtrail", shape: shape{format: "cloudtrail"}, steps: filter, want: severe},
		{name: "suricata", shape: shape{format: "suricata"}, steps: filter, want: severe},
		{name: "lines", floor: "json.Marshal", shape: shape{format: "lines"}},
		accessLog(),
		firewall(),
		firewallAmong(74),
		containerByStart(),
		containerByTraces(),
		{name: "zeek_tsv", floor: "bytes.Fields", shape: shape{format: "zeek_tsv"}},
		{name: "vpc_flow", floor: "bytes.Fields", shape: shape{format: "vpc_flow"}},
		{name: "csv", floor: "encoding/csv", shape: shape{format: "csv"}},
		{name: "w3c", floor: "bytes.Fields", shape: shape{format: "w3c"}},
		{name: "cloudwatch", floor: "json.Marshal", shape: shape{format: "cloudwatch"}},
		{name: "winlog", floor: "json.Marshal", shape: shape{format: "winlog"}},
		{name: "syslog format", floor: "bytes.Fields", shape: shape{format: "syslog"}},
		{
			name: "syslog source", floor: "bytes.Fields", shape: shape{format: "syslog"},
			source: listeningSource("syslog") + `, protocol: "tcp"`,
			stage:  stream,
		},
	}
}

// shapeWorkloads vary the size, spelling and packing of JSON events.
func shapeWorkloads() []workload {
	return []workload{
		{name: "100 B events", shape: shape{size: small}, steps: reshape},
		{
			name: "summarize, 10 keys", floor: copyWorkload, shape: shape{size: small},
			steps: `{set: k: "key % 10"}, {summarize: n: "count()", by: ["k"]},`,
			want:  atMost(10),
		},
		{
			name: "summarize, 1 million keys", floor: copyWorkload, shape: shape{size: small},
			steps: `{set: k: "key % 1000000"}, {summarize: n: "count()", by: ["k"]},`,
			want:  atMost(1e6),
		},
		{
			name: "deduplicate, 1 million keys", floor: copyWorkload, shape: shape{size: small},
			steps: `{deduplicate: ["key % 1000000"]},`,
			want:  atMost(1e6),
		},
		podLogs(1),
		podLogs(500),
		{name: "20 KB events", shape: shape{size: large}, steps: reshape},
		{name: "10,000 files", floor: "read and write", shape: shape{files: 10_000}},
		{name: "gzip file", floor: "gunzip", shape: shape{isGzip: true}},
		{name: "filter, non-ASCII", shape: shape{isNonASCII: true}, steps: filter, want: severe, peerConfig: "filter"},
		{name: "filter, spaced", shape: shape{isSpaced: true}, steps: filter, want: severe, peerConfig: "filter"},
	}
}

// untidyWorkloads read JSON with spaces, whose keys come in a different order in each event.
func untidyWorkloads() []workload {
	untidy := shape{isShuffled: true, isSpaced: true}
	return []workload{
		{name: "filter, shuffled and spaced", shape: untidy, steps: filter, want: severe, peerConfig: "filter"},
		{name: "reshape, shuffled and spaced", shape: untidy, steps: reshape, peerConfig: "reshape"},
	}
}
