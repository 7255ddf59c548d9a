sources: in: driver: "stdin"
topics: all: {}
pipelines: {
	a: [{from: "in"}, {set: flag: true}, {publish: "all"}]
	b: [{subscribe: "all"}, {summarize: n: "count()", time: "t"}, {to: "out"}] // error schema "every"
	c: [{subscribe: "all"}, {summarize: n: "count()", every: "1m", lateness: "1m"}, {to: "out"}] // error schema "time"
	badLateness: [{subscribe: "all"}, {summarize: n: "count()", every: "1m", lateness: "soon"}, {to: "out"}] // error schema "a duration"
	alias: [{subscribe: "all"}, {select: ["a as b"]}, {to: "out"}] // error syntax "{b: "a"}"
	aliasBy: [{subscribe: "all"}, {summarize: n: "count()", by: ["a AS b"]}, {to: "out"}] // error syntax "rename"
	spaced: [{subscribe: "all"}, {select: [#"["a as b"]"#, "Logged in as user"]}, {to: "out"}]
	d: [{subscribe: "all"}, {deduplicate: ["k"], time: "t"}, {to: "out"}] // error schema "within"
	e: [{subscribe: "all"}, {summarize: window: "count()", every: "1m", time: "t"}, {to: "out"}] // error schema "itself"
	f: [{subscribe: "all"}, {summarize: n: "count()", every: "1m", time: "t"}, {where: "window.begin > ''"}, {to: "out"}] // error unknown-field
}
sinks: out: driver: "stdout"
renamed: {
	"pipelines.old": "pipelines.a"
	"pipelines.b":   "pipelines.c" // error schema "still"
	"sinks.old":     "sinks.uot"   // error unknown-name "out"
	"sources.old":   "sinks.out"   // error schema "source"
	"buffers.old":   "buffers.a"   // error schema "pipeline"
}
