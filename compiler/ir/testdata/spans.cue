sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: p: [
	{from: "in"},
	{set: a: "x"},
	{unroll: "list"},
	{merge: "extra"},
	{set: b: "y"},
	{to: "out"},
]
