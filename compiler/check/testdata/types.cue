import (
	"math"
	"net"
)

sources: in: driver: "stdin"
sinks: out: driver:  "stdout"
topics: [!~"^(strict|loose|tagged)$"]: discard: true

topics: copied: #event: {a: int, b: a} // error schema at `a}` "name it with a definition"
topics: bounded: #event: {a: int, b: >a} // error schema "where step"
topics: nested: #event: {a: int, b?: [...{c: "x\(a)"}]} // error schema "value of a"
topics: aliased: #event: E={a: int, b: E.a} // error schema "value of E"
topics: relabelled: #event: {A="a-b": int, b: A} // error schema "value of A"
topics: keyed: #event: {[K=string]: {name: K}} // error schema "such as string"
topics: counted: #event: {a: string, if len(a) > 3 {b: int}} // error schema "compare fields of its own struct"
topics: outer: #event: {a: string, b: {if a == "x" {c: int}}} // error schema "same struct"
topics: looped: #event: {a: [...string], for name in a {(name): int}} // error schema "value of a"
topics: even: #event: {a: math.MultipleOf(2)} // error schema "these validators are enforced"
topics: matched: #event: {a?: [...matchN(1, [int, >0])]} // error schema "matchN"
topics: binary: #event: {a: bytes} // error schema "write string"
topics: preset: #event: {a: *80 | int} // warning schema "never filled in"
topics: misspelt: #event: {a: "low" | "high" @orderd()} // error schema at `@orderd` "ordered" → @ordered()
topics: foreign: #event: {a: "low" | "high" @order(1) @go(A)}
topics: misplaced: #event: {a: "low" | "high", @ordered()} // error schema at `@ordered` "same line"
topics: mixed: #event: {a: ({k!: int, if k == 0 {x: int}} | number) & uint8, b: ({k!: int, _} | number) & >0}
topics: impossible: #event: {a: {k: int, if k == 0 {x: int}} & >0} // error schema "{k:int,if (k == 0) {x:int}} and >0"
sources: more: {driver: "file", path: "more"}
pipelines: attributed: [{from: "more"}, for name in ["misspelt", "foreign", "misplaced"] {fork: [{publish: name}]}, {select: {a: 1, b: 1}}, {publish: "mixed"}]

// Constants are no dependence, and neither is a comprehension over the spec's own data.
topics: settled: #event: {a: "x", b: a, if a == "x" {c: int}, for name in ["d", "e"] {(name)?: net.IP}}

topics: strict: #event: {size: int & >0 | "small", owner: string | null, kind: string, if kind == "dns" {query: string}}
topics: loose: #event: {a?: int}
topics: tagged: #event: {a?: int, source_type: string}
pipelines: {
	main: [
		{from: "in"},
		{fork: [{set: size: "'huge'"}, {publish: "strict"}]}, // error type-mismatch "size"
		{fork: [{drop: ["owner"]}, {publish: "strict"}]}, // error type-mismatch "needs the field owner"
		{fork: [{set: kind: "'dns'"}, {set: query: "1"}, {publish: "strict"}]}, // error type-mismatch "query"
		{fork: [{set: kind: "'web'"}, {set: query: "1"}, {publish: "strict"}]},
		{fork: [{publish: "preset"}]},
		{fork: [{publish: "settled"}]},
		{publish: "loose"},
	]
	typo: [{subscribe: "strict"}, {where: "size == 'smal'"}, {to: "out"}] // error never-matches "small"
	conditional: [{subscribe: "strict"}, {where: "query == 'q'"}, {to: "out"}]
	// The tag rides along through a topic that does not declare it.
	retag: [{subscribe: "loose"}, {publish: "tagged"}]
	byTag: [{subscribe: "tagged"}, {where: "source_type == 'x'"}, {to: "out"}]
}
