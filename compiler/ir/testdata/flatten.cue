sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: p: [
	{from: "in"},
	{set: kind: "n == 1 ? 'one' : n == 2 ? 'two' : 'many'"},
	{set: port: "int(p) ?? int(q)"},
	{where: "a and (int(b) ?? 0) > 1"},
	{to: "out"},
]
