sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: p: [
	{from: "in"},
	{set: {a: "x", kv: "parse_kv(m)"}},
	{set: {b: "a", user: "kv.user", isThere: "has(a)"}},
	{if: "y", then: [{set: a: 2}]},
	{set: {c: "a", d: "b"}},
	{to: "out"},
]
