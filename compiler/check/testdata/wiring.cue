sources: in: {driver: "stdin", source_type: "okta_sso"}
sources: again: driver: "stdin"
sources: f: {driver: "file", path: "x"}
sources: spare: {driver: "file", path: "x"} // warning unused
parsers: okta: format: "lines" // warning unused "okta_sso"
topics: {logs: {}, alerts: {}, "by.okta_sso": discard: true}
pipelines: {
	a: [{from: "in"}, {fork: [{publish: "by.{source_type}"}]}, {publish: "logs"}]
	b: [{from: "in"}, {to: "out"}] // error bad-pipeline "already read"
	c: [{from: "again"}, {to: "out"}] // error bad-pipeline "already read"
	d: [{subscribe: "logs"}, {to: "out"}, {where: "x"}] // error bad-pipeline at `where` "fork"
	e: [{subscribe: "logs"}, {if: "x", then: [{to: "out"}]}] // error bad-pipeline "no output"
	f: [{subscribe: "logs"}, {publish: "alrets"}] // error unknown-name "alerts"
	g: [{subscribe: "alerts"}, {to: "dead"}] // error bad-pipeline "dead letters"
	h: [{subscribe: "logs"}, {parallel: [{set: {a: "lower(a)"}}, {deduplicate: ["a"]}], route_by: "a"}, {to: "out"}] // error split-state
	i: [{subscribe: "logs"}, {parallel: [{summarize: {n: "count()"}}], route_by: "a"}, {to: "out"}] // error split-state
	j: [{parallel: [{from: "f"}, {deduplicate: ["a"]}, {to: "out"}]}] // error split-state "behind"
	k: [{subscribe: "logs"}, {publish: "by.{kind}"}] // error not-exhaustive
}
sinks: {out: driver: "stdout", dead: driver: "discard"}
sinks: idle: driver: "discard" // warning unused
dead_letters: to: "dead"
