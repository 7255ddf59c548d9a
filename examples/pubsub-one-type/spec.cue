// A subscription that carries one kind of log needs no rules.
name: "pubsub-one-type"

sources: logs: {
	driver: "gcp_pubsub"
	project: {env: "PROJECT", default: "example"}
	subscription: "logs"
	source_type: "gcp_audit"
}

pipelines: main: [{from: "logs"}, {to: "out"}]

sinks: out: driver: "stdout"

tests: "everything is an audit log": {
	input: [
		{source: "logs", message: {protoPayload: methodName: "SetIamPolicy"}},
	]
	expect: out: [
		{protoPayload: methodName: "SetIamPolicy", source_type: "gcp_audit"},
	]
}
