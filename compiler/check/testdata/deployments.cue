sources: k: {driver: "kafka", brokers: ["k:9092"], topics: ["in"], group: "g", source_type: "x"}
topics: keyed: kafka: {brokers: ["k:9092"], topic: "keyed", key: "src.ip"}
topics: inner: {}
topics: across: {} // error split-topic "edge"
pipelines: {
	ingest: [{from: "k"}, {deduplicate: ["$meta.key"]}, {fork: [{publish: "across"}]}, {publish: "keyed"}]
	relay: [{subscribe: "keyed"}, {rename: {ip: "src.ip"}}, {publish: "inner"}]
	good: [{subscribe: "inner"}, {deduplicate: ["ip", "port"]}, {to: "out"}]
	wrong: [{subscribe: "inner"}, {deduplicate: ["port"]}, {to: "out"}] // error split-state "replicas"
	totals: [{subscribe: "keyed"}, {summarize: {n: "count()"}, by: ["src.ip"], every: "1m"}, {to: "out"}] // error split-state "partitions move"
	copy: [{subscribe: "across"}, {to: "out"}]
}
deployments: {
	edge: {pipelines: ["ingest"], replicas: 2}
	core: {pipelines: ["relay", "good", "wrong", "totals", "copy"], replicas: 3}
}
sinks: out: driver: "stdout"
