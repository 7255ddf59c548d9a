// Specs that look suspicious and are right.
import "list"

name: "valid"
_region: *"eu" | string @tag(region)
#Severity: "low" | "medium" | "high" | "critical" @ordered()
#Node: {name: string, children?: [...#Node]}

sources: {
	events: {
		driver: "kafka"
		brokers: [{env: "KAFKA_BROKER", default: "localhost:9092"}]
		topics: ["security-events", "audit"]
		group: "siem"
		sasl: {mechanism: "scram-sha-512", username: {env: "USER"}, password: {secret: "PASSWORD"}}
		tls: {}
		routing: default: "unknown"
		routing: rules: [
			{match_value: "audit", source_type: "audit"},
			{match_field: #".headers["x-kind"]"#, match_value: ["okta", "sso"], source_type: "okta"},
			{match_field: #".headers["x-kind"]"#, match_type: "prefix", match_value: "okta", source_type: "okta"},
			{match_field: "key", match_type: "regex", match_value: "^a.c$", source_type: null},
			{match_field: "key", match_type: "prefix", match_value: "abc", source_type: "edr"},
			{match_field: ".message.items[0].kind", match_value: "1", source_type: "edr"},
		]
	}
	web: {driver: "http", listen: ":8080", tls: {cert: "c.pem", key: "k.pem", client_ca: "ca.pem"}}
	hec: {driver: "splunk_hec", listen: {env: "LISTEN"}, tokens: [{secret: "A", source_type: "okta"}, {secret: "B"}]}
	devices: {driver: "syslog", listen: ":514", protocol: "udp", anonymous: true}
	agents: {driver: "vector", listen: ":6000", anonymous: true}
	bucket: {driver: "aws_s3", queue_url: "https://sqs.example/q", region: _region, source_type: "trail", format: "cloudtrail"}
	old: {driver: "store", path: "last-year", since: "24h"}
}

let shared = [{if: "source_type == 'edr'", then: [{set: {"_path": {value: "x"}}}]}]
parsers: edr: steps: [{set: {_helper: "routing.ext_ip", src_ip: _helper, severity: {value: "low"}}}, {sample: 2, by: "src_ip"}]
parsers: pushed: format: "lines"

topics: {
	logs: #event: {
		source_type: string
		src_ip?:     string
		severity?:   #Severity
		level?:      *"b" | "a" | "c" @ordered()
		port?:       int & >=0 & <65536
		tags?: [...string]
		tree?: #Node
		either?: {a: int} | {b: string}
		labels?: [=~"^x"]: string
		...
	}
	closed: #event: {user: string, port?: int}
	for t in ["audit", "okta", "edr", "unknown"] {"typed.\(t)": discard: true}
	"ids.raw": {}
	"ids.dns": {}
}

pipelines: {
	ingest: [{from: "events"}, shared, {fork: [{publish: "typed.{source_type}"}]}, {publish: "logs"}]
	for s in ["web", "hec", "devices", "agents", "old"] {(s): [{from: s}, {where: "source_type != 'anything'"}, {publish: "closed"}]}
	trail: [{parallel: [{from: "bucket"}, {where: "$meta.key endsWith '.gz' and $raw contains 'x'"}], jobs: 2}, {deduplicate: ["eventID"]}, {publish: "ids.raw"}]
	ordered: [{subscribe: "logs"}, {where: "severity >= 'high' or level < 'c'"}, {summarize: {worst: "max(severity)"}, every: "1d"}, {where: "worst > 'low'"}, {to: "out"}]
	deep: [{subscribe: "logs", buffer: "drop"}, {where: "tree.children[0].children[1].name == 'x' and either.b == 'y' and labels.x1 == 'z' and any(tags, # == 'a')"}, {to: "out"}]
	extras: [{subscribe: "closed"}, {drop: ["password"]}, {set: {n: "port + 1"}}, {where: "n > 2.5"}, {load_balance: ["out", "splunk"]}]
	narrowed: [{subscribe: "ids.raw"}, {where: "kind == 'dns'"}, {publish: "ids.{kind}"}]
	renamed: [{subscribe: "ids.dns"}, {parallel: [{rename: {ip: "src.ip"}}, {deduplicate: ["ip", "port"]}], route_by: "lower(src.ip)"}, {to: "out"}]
	single: [{subscribe: "ids.dns"}, {parallel: [{deduplicate: ["a"]}, {to: "relay"}], jobs: 1}]
	branches: list.Concat([[{subscribe: ["ids.dns", "logs"]}], [{if: true, then: [{to: "out"}], else: [{to: "files"}]}]])
}

sinks: {
	out: driver: "stdout"
	files: {driver: "file", path: "out/{source_type}/{{x}}.json", body: "message ?? this"}
	splunk: {driver: "splunk_hec", url: "https://splunk:8088", token: {secret: "HEC_TOKEN"}, index: "{user}"}
	relay: {driver: "kafka", brokers: ["elsewhere:9092"], topic: "audit", headers: {kind: "kind"}}
	rejects: {driver: "file", path: "rejects/{component}.json"}
}
dead_letters: to: "rejects"
limits: event_size: 1Mi
tests: "one": {input: [{source: "events", meta: headers: "x-kind": "okta", message: {a: 1}}], expect: out: []}
