// Splits Suricata's EVE log by event type, with a dynamic topic.
name: "suricata-topics"

sources: eve: {driver: "file", path: {env: "EVE", default: "examples/suricata-topics/eve.json"}, format: "suricata"}

topics: {"suricata.alert": {}, "suricata.dns": {}, other: {}}

pipelines: {
	split: [{from: "eve"}, {publish: "suricata.{event_type}", otherwise: "other"}]
	alerts: [{subscribe: "suricata.alert"}, {where: "alert.severity <= 2"}, {select: ["src_ip", "dest_ip", "alert.signature"]}, {to: "alerts"}]
	names: [{subscribe: "suricata.dns"}, {summarize: {queries: "count()"}, by: ["dns.rrname"]}, {to: "names"}]
	rest: [{subscribe: "other"}, {to: "rest"}]
}

sinks: {
	alerts: driver: "stdout"
	names: {driver: "file", path: "out/dns-names.ndjson"}
	rest: {driver: "file", path: "out/eve/{event_type}.ndjson.zst"}
}

tests: "each type has its way": {
	input: [{source: "eve", file: "eve.json"}]
	expect: alerts: [{src_ip: "203.0.113.9", dest_ip: "192.0.2.10", alert: signature: "SSH scan"}]
	expect: names: [{dns: rrname: "example.org", queries: 2}]
}
