sources: files: {driver: "file", path: "logs/**/*.json"}
sources: k: {driver: "kafka", brokers: ["k:9092"], topics: ["in"], group: "g", source_type: "x"}
sources: typed: {driver: "kafka", brokers: ["k:9092"], topics: ["raw"], group: "g", source_type: "okta"}
sources: retry: {driver: "file", path: {env: "DEAD"}}
sources: in: driver: "stdin"
topics: {a: {}, b: {}, c: {}}
pipelines: {
	files: [{from: "files"}, {to: "beside"}] // error cycle "files"
	k: [{from: "k"}, {to: "back"}] // error cycle "source "k""
	typed: [{from: "typed"}, {to: "by_type"}]
	retry: [{from: "retry"}, {publish: "a"}]
	in: [{from: "in"}, {publish: "a"}]
	ab: [{subscribe: "a"}, {fork: [{publish: "c"}]}, {publish: "b"}]
	ba: [{subscribe: "b"}, {publish: "a"}] // error cycle "topic "b""
	ca: [{subscribe: "c"}, {if: "x", then: [{publish: "a"}]}, {to: "out"}] // error cycle "topic "c""
}
sinks: {
	out: driver: "stdout"
	beside: {driver: "file", path: "./logs/out/{kind}.json"}
	back: {driver: "kafka", brokers: ["k:9092"], topic: "in"}
	by_type: {driver: "kafka", brokers: ["k:9092"], topic: "{source_type}"}
	dead: {driver: "file", path: {env: "DEAD"}}
}
dead_letters: to: "dead" // error cycle "retry"
