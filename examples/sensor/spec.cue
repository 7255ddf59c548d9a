// A Zeek and Suricata sensor. The archive gets everything; Splunk gets a fraction, with no personal data.
import "github.com/pipec-dev/pipec/schema/ready"

name: "sensor"

sources: {
	zeek: {driver: "file", path: "/opt/zeek/logs/current/*.log", watch: "10s", source_type: "zeek"}
	eve: {driver: "file", path: "/var/log/suricata/eve.json", watch: "10s", source_type: "suricata"}
}

parsers: {zeek: ready.zeek, suricata: ready.suricata}

topics: network: #event: ready.#Common

pipelines: {
	for sensor, _ in sources {(sensor): [{from: sensor}, {publish: "network"}]}
	archive: [{subscribe: "network"}, {to: "archive"}]
	siem: [
		{subscribe: "network", buffer: "disk"},
		// Zeek has the flows, and traffic that stays inside is noise unless it raises an alert.
		{where: "source_type == 'zeek' or activity_name == 'alert'"},
		{where: "activity_name == 'alert' or not (in_cidr(src_endpoint.ip, \(_inside)) and in_cidr(dst_endpoint.ip, \(_inside)))"},
		{deduplicate: ["activity_name", "src_endpoint.ip", "dst_endpoint.ip", "alert.signature ?? dst_endpoint.port"], within: "5m"},
		{set: "actor.user.name": "hmac_sha256(actor.user.name, secret('PSEUDONYM_KEY'))"},
		{drop: ["user", "username", "password", "payload", "payload_printable", "packet"]},
		{redact: [#"[\w.+-]+@[\w-]+\.[\w.]+"#]},
		{to: "splunk"},
	]
}

_inside: "['192.0.2.0/24', '10.0.0.0/8']"

sinks: {
	archive: {driver: "store", path: "archive", retention: "90d"}
	splunk: {driver: "splunk_hec", url: env: "SPLUNK_URL", token: secret: "HEC_TOKEN", time: "time / 1000"}
}

tests: "Splunk gets one clean alert, and no flows": {
	let alert = {timestamp: "2026-01-01T00:00:00Z", event_type: "alert", src_ip: "203.0.113.9", dest_ip: "192.0.2.10"}
	input: [
		for _ in [1, 2] {source: "eve", message: {alert, "alert": signature: "Mail to admin@example.org", payload: "aGk="}},
		{source: "eve", message: event_type: "flow"},
	]
	expect: splunk: [{
		alert
		"alert": signature: "Mail to [REDACTED]"
		source_type:   "suricata"
		time:          1767225600000
		activity_name: "alert"
		src_endpoint: ip: "203.0.113.9"
		dst_endpoint: ip: "192.0.2.10"
	}]
}
