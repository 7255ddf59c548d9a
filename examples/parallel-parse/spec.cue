// Two readers share the files, and every core unpacks the JSON that a container runtime has wrapped.
name: "parallel-parse"

sources: containers: {driver: "file", path: {env: "LOGS", default: "examples/parallel-parse/*.ndjson"}}

pipelines: main: [
	{parallel: [{from: "containers"}], jobs: 2},
	{parallel: [
		{merge: "parse_json(log) ?? {message: trim(log)}"},
		{set: {file: "$meta.name"}},
		{drop: ["log"]},
	]},
	{to: "out"},
]

sinks: out: driver: "stdout"

tests: "text that is not JSON is kept": {
	input: [{source: "containers", meta: name: "api.ndjson", message: {log: "starting\n"}}]
	expect: out: [{message: "starting", file: "api.ndjson"}]
}
