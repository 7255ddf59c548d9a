sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: p: [
	{from: "in"},
	{set: {a: "parse_kv(m).a", b: "parse_kv(m).b", tried: "int(n) ?? 0"}},
	{set: {m: "other", sure: "int(n)"}},
	{set: c: "parse_kv(m).a"},
	{to: "out"},
]
