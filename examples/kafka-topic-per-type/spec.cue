// One source for each topic, all in one consumer group. A stalled type then holds up no other.
name: "kafka-topic-per-type"

for topic, type in {"okta-events": "okta_sso", "app-logs": "app"} {
	sources: (type): {
		driver: "kafka"
		brokers: [{env: "KAFKA_BROKER", default: "localhost:9092"}]
		group: "siem"
		topics: [topic]
		source_type: type
	}
	pipelines: (type): [{from: type}, {to: "out"}]
}

sinks: out: driver: "stdout"

tests: "each source has its type": {
	input: [
		{source: "okta_sso", meta: topic: "okta-events", message: eventType: "user.session.start"},
		{source: "app", meta: topic: "app-logs", message: level: "info"},
	]
	expect: out: [
		{eventType: "user.session.start", source_type: "okta_sso"},
		{level: "info", source_type: "app"},
	]
}
