sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: p: [
	{from: "in"},
	{set: {class: 4001, zone: {value: "10.0.0.0/8"}}},
	{set: type: "class * 100 + 1"},
	{set: {next: "type + x", inside: "in_cidr(ip, zone)"}},
	{to: "out"},
]
