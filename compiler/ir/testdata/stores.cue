sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: p: [
	{from: "in"},
	{set: {temporary: "x", kept: "y", "parent.child": "z"}},
	{if: "c", then: [{set: result: "kept.inner"}]},
	{drop: ["temporary", "kept", "parent.child"]},
	{to: "out"},
]
