// One alert for each source address and signature in ten minutes. Each worker owns some of the addresses.
name: "deduplicate"

sources: alerts: {driver: "file", path: {env: "LOGS", default: "examples/deduplicate/alerts.ndjson"}}

pipelines: main: [
	{from: "alerts"},
	{parallel: [{deduplicate: ["src_ip", "signature"], within: "10m"}], route_by: "src_ip"},
	{to: "out"},
]

sinks: out: driver: "stdout"

tests: "the first of each passes": {
	input: [{source: "alerts", file: "alerts.ndjson"}]
	expect: out: [
		{src_ip: "203.0.113.9", signature: "SSH scan", port: 22},
		{src_ip: "198.51.100.7", signature: "SSH scan", port: 22},
		{src_ip: "203.0.113.9", signature: "SQL injection", port: 443},
	]
}
