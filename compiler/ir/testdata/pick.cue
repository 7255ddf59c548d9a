sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: p: [
	{from: "in"},
	{select: {kv: "parse_kv(m)", row: "parse_csv(n)"}},
	{set: {a: "kv.a", b: "kv.b", first: "row[0]"}},
	{drop: ["kv"]},
	{to: "out"},
]
