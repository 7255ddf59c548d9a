// Sends to Google Security Operations over four connections.
name: "secops-connections"

sources: dns: {driver: "file", path: {env: "LOGS"}, watch: "10s"}

pipelines: main: [{from: "dns"}, {parallel: [{to: "secops"}], jobs: 4}]

sinks: secops: {
	driver: "google_secops"
	project: {env: "PROJECT"}
	region: "us"
	instance: {env: "SECOPS_INSTANCE"}
	credentials: secret: "SECOPS_KEY"
	log_type: "BRO_JSON"
	time: "ts"
}

tests: "events go as they are": {
	input: [
		{source: "dns", message: {ts: 1772438400.5, query: "example.org"}},
	]
	expect: secops: [
		{ts: 1772438400.5, query: "example.org"},
	]
}
