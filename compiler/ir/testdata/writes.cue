sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: p: [
	{from: "in"},
	{set: "a.b": "x"},
	{set: {parent: "a", other: "y"}},
	{set: size: "len(this)"},
	{where: "z"},
	{to: "out"},
]
