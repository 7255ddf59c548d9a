package pipeline

name: "[[.Name]]"

// One spec serves both: pipec build . -t stage=prod
_stage: *"dev" | "prod" @tag(stage)

[[.Source]]
topics: logs: #event: {severity?: "low" | "medium" | "high" | "critical" @ordered(), ...}

pipelines: {
	ingest: [{from: "logs"}, {drop: ["password"]}, {publish: "logs"}]
	archive: [{subscribe: "logs"}, {to: "archive"}]
	alerts: [{subscribe: "logs"}, {where: "severity >= 'high'"}, {to: "alerts"}]
}

sinks: archive: {driver: "store", path: "out/archive", retention: {dev: "1d", prod: "90d"}[_stage]}
sinks: alerts: driver: "stdout"

tests: "only severe events are alerts, and never with a password": {
	input: [{source: "logs", file: "sample.ndjson"}]
	expect: alerts: [{severity: "critical", user: "root", action: "login", source_type: "app"}]
}
