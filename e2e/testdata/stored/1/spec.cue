sources: in: {driver: "file", path: "in", watch: "20ms"}
sources: archive: {driver: "store", path: "archive"}
topics: all: {}
topics: shared: kafka: {brokers: [{env: "BROKER"}], topic: "in"}
pipelines: {
	ingest: [{from: "in"}, {fork: [{where: "n > 2"}, {publish: "shared"}]}, {publish: "all"}]
	keep: [{subscribe: "all"}, {fork: [{to: "bucket"}]}, {to: "store"}]
	forward: [{subscribe: "all", buffer: "disk"}, {to: "siem"}]
	total: [{subscribe: "all"}, {summarize: total: "sum(n)", every: "24h"}, {to: "totals"}]
	replay: [{from: "archive"}, {to: "replayed"}]
	share: [{subscribe: "shared"}, {set: file: "$meta.name"}, {to: "shared"}]
}
sinks: {
	store: {driver: "store", path: "store"}
	bucket: {driver: "aws_s3", bucket: "logs", endpoint: {env: "PEER"}}
	siem: {driver: "http", url: {env: "SINK"}}
	for name in ["totals", "replayed", "shared"] {(name): {driver: "file", path: name}}
}
