// The publisher sets no attribute, so the rules look inside the body.
name: "pubsub-by-content"

sources: logs: {
	driver: "gcp_pubsub"
	project: {env: "PROJECT", default: "example"}
	subscription: "logs"
	routing: default: "edr_other"
	routing: rules: [
		{match_field: ".message.routing.event_type", match_value: "NEW_PROCESS", source_type: "edr_process"},
		{match_field: ".message.routing.event_type", match_value: "HEARTBEAT", source_type: null},
	]
}

pipelines: main: [{from: "logs"}, {to: "out"}]

sinks: out: driver: "stdout"

tests: "heartbeats are discarded": {
	input: [
		{source: "logs", message: routing: event_type: "NEW_PROCESS"},
		{source: "logs", message: routing: event_type: "HEARTBEAT"},
	]
	expect: out: [
		{routing: event_type: "NEW_PROCESS", source_type: "edr_process"},
	]
}
