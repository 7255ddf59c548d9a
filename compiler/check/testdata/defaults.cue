sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: main: [
	{from: "in"},
	{set: p: "a * 1000 ?? null"}, // error syntax "a * (1000 ?? null)" → (a * 1000) ?? null
	{set: q: "b + a * 1000 ?? c ?? 0"}, // error syntax "b + a * (1000 ?? c ?? 0)" → (b + a * 1000) ?? c ?? 0
	{set: r: "int(a) > 5 ?? false"}, // error syntax → (int(a) > 5) ?? false
	{set: s: "a + int(b) ?? c"}, // warning syntax "write (a + int(b)) ?? c"
	{set: t: "(a + b) ?? c", set: u: "a + (b ?? c)", set: v: "a == b ?? c", set: w: "a + b * (c ?? 1)"},
	{to: "out"},
]
