sources: otel: {driver: "otlp", listen: ":4317", anonymous: true, routing: {default: "other", rules: [
	{match_field: "resource.service.name", match_value: "a", source_type: "a"},
]}}
sources: journal: {driver: "journald"}
sources: text: {driver: "journald", format: "lines"} // error schema "whole events"
pipelines: {
	a: [{from: "otel"}, {publish: "otel"}]
	b: [{subscribe: "otel"}, {where: "severity_numbr > 1"}, {to: "out"}] // error unknown-field "severity_number"
	c: [{subscribe: "otel"}, {where: "resource.service.name == 'a'"}, {to: "out"}] // error unknown-field "dots"
	d: [{subscribe: "otel"}, {where: "resource['service.name'] == 'a' and attributes.a.b == 1"}, {to: "out"}]
	e: [{from: "journal"}, {where: "priority == 'err'"}, {to: "out"}] // error type-mismatch
	f: [{from: "text"}, {to: "out"}]
}
topics: otel: {}
sinks: out: driver: "discard"
