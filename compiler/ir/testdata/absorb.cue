sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: p: [
	{from: "in"},
	{merge: "parse_kv(message)"},
	{ocsf: "base_event", map: {time: "at ?? now()", activity_id: 0, severity_id: "level", metadata: product: name: "app"}},
	{to: "out"},
]
