sources: {
	a: {driver: "file", path: "a", multiline: "stack_traces"} // error schema at `multiline` "reads json"
	b: {driver: "file", path: "b", format: "lines", multiline: "stacktraces"} // error schema at `"stacktraces"` "stack_traces"
	c: {driver: "file", path: "c", format: "lines", multiline: {start: "a", continues: "b"}} // error schema at `multiline` "exactly one"
	d: {driver: "file", path: "d", format: "lines", multiline: start: "^(?!x)"} // error syntax "look-ahead"
	e: {driver: "file", path: "e", format: "lines", multiline: continues: "^ *"} // error never-matches "every line"
	f: {driver: "file", path: "f", format: "container", routing: {
		rules: [{match_field: ".message", match_type: "prefix", match_value: "{", source_type: "structured"}]
		default: "late"
	}}
	g: {driver: "file", path: "g", format: "container", multiline: {stack_traces: true, timeout: "5s"}}
}
parsers: late: multiline: "stack_traces" // error schema at `multiline` "comes too late"
parsers: structured: format: "json" // error schema at `"json"` "parse_json(message)"
for name, _ in sources {pipelines: (name): [{from: name}, {to: "out"}]}
sinks: out: driver: "stdout"
