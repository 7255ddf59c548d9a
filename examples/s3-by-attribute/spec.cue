// Whatever announces the objects says what they hold, in an attribute of the SQS message.
name: "s3-by-attribute"

sources: bucket: {
	driver: "aws_s3"
	queue_url: {env: "QUEUE_URL"}
	routing: default: "unknown"
	routing: rules: [
		{match_field: ".attributes.source_type", match_value: "dns", source_type: "route53"},
	]
}

pipelines: main: [{from: "bucket"}, {to: "out"}]

sinks: out: driver: "stdout"

tests: "the attribute decides": {
	input: [
		{source: "bucket", meta: {key: "2026/a.json", attributes: source_type: "dns"}, message: query_name: "example.org."},
	]
	expect: out: [
		{query_name: "example.org.", source_type: "route53"},
	]
}
