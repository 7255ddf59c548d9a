// One feed, three uses: archive everything, send what is severe to the SIEM, and alert on failed logins.
name: "fan-out"

sources: logs: {driver: "file", path: {env: "LOGS", default: "examples/fan-out/logs.ndjson"}}

topics: logs: #event: {
	event_type: string
	severity:   "low" | "medium" | "high" | "critical" @ordered()
	...
}

pipelines: {
	ingest: [{from: "logs"}, {publish: "logs"}]
	archive: [{subscribe: "logs"}, {to: "archive"}]
	siem: [{subscribe: "logs"}, {where: "severity >= 'high'"}, {drop: ["session"]}, {to: "siem"}]
	alerts: [
		{subscribe: "logs"},
		{where: "event_type == 'auth' and outcome == 'failure'"},
		{select: {alert: "'failed login for ' + user", from: "src_ip"}},
		{to: "alerts"},
	]
}

sinks: {
	archive: {driver: "store", path: "out/archive", retention: "90d"}
	siem: {driver: "file", path: "out/siem.ndjson"}
	alerts: driver: "stdout"
}

tests: "a severe failed login goes everywhere": {
	let event = {event_type: "auth", severity: "high", outcome: "failure", user: "root", src_ip: "203.0.113.9"}
	input: [{source: "logs", message: {event, session: "s1"}}]
	expect: archive: [{event, session: "s1"}]
	expect: siem: [event]
	expect: alerts: [{alert: "failed login for root", from: "203.0.113.9"}]
}
