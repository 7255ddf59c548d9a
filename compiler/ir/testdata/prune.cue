sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: p: [
	{from: "in"},
	{set: {unread: "x", mayFail: "int(y)", first: "int(z)", again: "int(z)"}},
	{drop: ["unread", "mayFail"]},
	{to: "out"},
]
