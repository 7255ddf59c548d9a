// One topic carries several types, and producers name each in a header.
name: "kafka-by-header"

sources: events: {
	driver: "kafka"
	brokers: [{env: "KAFKA_BROKER", default: "localhost:9092"}]
	group: "siem"
	topics: ["security-events"]
	routing: default: "unknown"
	routing: rules: [
		{match_field: ".headers.source_type", match_value: "okta_sso", source_type: "okta_sso"},
		{match_field: ".headers.source_type", match_value: "nginx", source_type: "nginx"},
	]
}

parsers: nginx: format: "lines"

pipelines: main: [{from: "events"}, {to: "out"}]

sinks: out: driver: "stdout"

tests: "the header picks the type and its format": {
	input: [
		{source: "events", meta: headers: source_type: "okta_sso", message: severity: "INFO"},
		{source: "events", meta: headers: source_type: "nginx", message: "GET / 200"},
	]
	expect: out: [
		{severity: "INFO", source_type: "okta_sso"},
		{message: "GET / 200", source_type: "nginx"},
	]
}
