// One source reads several topics. The topic's name is the default match_field of Kafka.
name: "kafka-by-topic"

sources: events: {
	driver: "kafka"
	brokers: [{env: "KAFKA_BROKER", default: "localhost:9092"}]
	group: "siem"
	topics: ["okta-events", "fw-east", "fw-west"]
	routing: default: null
	routing: rules: [
		{match_value: "okta-events", source_type: "okta_sso"},
		{match_type: "prefix", match_value: "fw-", source_type: "firewall"},
	]
}

pipelines: main: [{from: "events"}, {set: topic: "$meta.topic"}, {to: "out"}]

sinks: out: driver: "stdout"

tests: "the topic decides": {
	input: [
		{source: "events", meta: topic: "fw-west", message: action: "deny"},
	]
	expect: out: [
		{action: "deny", source_type: "firewall", topic: "fw-west"},
	]
}
