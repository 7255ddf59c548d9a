// Publishers say what they send, in an attribute. That is the default match_field of Pub/Sub.
name: "pubsub-by-attribute"

sources: logs: {
	driver: "gcp_pubsub"
	project: {env: "PROJECT", default: "example"}
	subscription: "logs"
	routing: default: "unknown"
	routing: rules: [
		{match_value: "auth", source_type: "auth_service"},
		{match_type: "prefix", match_value: "payment", source_type: "payments"},
	]
}

pipelines: main: [{from: "logs"}, {to: "out"}]

sinks: out: driver: "stdout"

tests: "the attribute decides": {
	input: [
		{source: "logs", meta: attributes: source_type: "auth", message: {user: "root"}},
		{source: "logs", meta: attributes: source_type: "payment-eu", message: {amount: 12}},
		{source: "logs", message: {n: 1}},
	]
	expect: out: [
		{user: "root", source_type: "auth_service"},
		{amount: 12, source_type: "payments"},
		{n: 1, source_type: "unknown"},
	]
}
