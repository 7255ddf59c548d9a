sources: in: driver: "stdin"
functions: {
	twice: {params: ["n"], body: "n * 2"}
	ping: {params: ["n"], body: "pong(n)"}
	pong: {params: ["n"], body: "ping(n)"} // error cycle at `ping` "ping → pong → ping"
	lower: {params: ["s"], body: "s"} // error schema at `lower` "built-in"
	peek: {params: [], body: "$seen"} // error unknown-name at `$seen` "pass it as an argument"
	slip: {params: ["level"], body: "levle + 1"} // error unknown-name at `levle` "no parameter" → level + 1
	idle: {params: ["s"], body: "uper(s)"} // error unknown-name at `uper` → upper(s)
}
patterns: LOOP: "a%{LOOP}" // error cycle
topics: raw: #event: {level?: "low" | "high", ...}
pipelines: {
	a: [{from: "in"}, {publish: "raw"}]
	b: [{subscribe: "raw"}, {let: user: "name"}, {set: x: "$usre"}, {to: "out"}] // error unknown-name at `$usre` "$user" → $user
	c: [{subscribe: "raw"}, {if: "ok", then: [{let: v: "1"}]}, {set: x: "$v"}, {to: "out"}] // error unknown-name at `$v` "ends with its branch"
	d: [{subscribe: "raw"}, {let: v: "n"}, {summarize: n: "count()"}, {set: x: "$v"}, {to: "out"}] // error unknown-name at `$v` "ends at summarize"
	e: [{subscribe: "raw"}, {let: total: "n + 1"}, {set: x: "total"}, {to: "out"}] // error unknown-field at `total"` "write $total" → "$total"
	f: [{subscribe: "raw"}, {let: v: "n"}, {drop: ["$v"]}, {to: "out"}] // error syntax "is a local"
	g: [{subscribe: "raw"}, {switch: "level", cases: hihg: []}, {to: "out"}] // error never-matches at `hihg` "high" → "high"
	h: [{subscribe: "raw"}, {switch: "lower(m)", cases: GET: []}, {to: "out"}] // error never-matches at `GET` "get"
	i: [{subscribe: "raw"}, {switch: "keys(this)", cases: a: []}, {to: "out"}] // error type-mismatch at `keys`
	j: [{subscribe: "raw"}, {switch: "m", cases: {a: [], else: []}}, {to: "out"}] // error schema at `else` "beside cases"
	k: [{subscribe: "raw"}, {set: this: "r"}, {to: "out"}] // error bad-pipeline at `this` "replace"
	l: [{subscribe: "raw"}, {replace: "len(m)"}, {to: "out"}] // error type-mismatch at `len`
	m: [{subscribe: "raw"}, {replace: "{user: name}"}, {set: x: "usr"}, {to: "out"}] // error unknown-field at `usr` "user"
	n: [{subscribe: "raw"}, {fail: "no"}, {to: "out"}] // error bad-pipeline "follows a fail"
	o: [{subscribe: "raw"}, {set: x: "twice(1, 2)"}, {to: "out"}] // error type-mismatch at `twice` "twice(n)"
	p: [{subscribe: "raw"}, {set: x: "lower(twice(2))"}, {to: "out"}] // error type-mismatch at `twice`
	q: [{subscribe: "raw"}, {set: x: "ping(1)"}, {to: "out"}]
	r: [{subscribe: "raw"}, {let: seen: "n"}, {set: {x: "peek()", y: "$seen"}}, {to: "out"}]
	s: [{subscribe: "raw"}, {set: x: "slip(n)"}, {to: "out"}]
	t: [{subscribe: "raw"}, {let: g: "parse_grok(m, '%{IP:src}')"}, {set: x: "$g.scr"}, {to: "out"}] // error unknown-field at `scr` "src"
	u: [{subscribe: "raw"}, {select: a: b: "n"}, {set: x: "a.c"}, {to: "out"}] // error unknown-field
	v: [{subscribe: "raw"}, {let: raw: "n"}, {to: "out"}] // error schema at `raw: "n"` "built in"
	w: [{subscribe: "raw"}, {let: h: "r"}, {set: hash: value: "$h.value"}, {to: "out"}] // error schema at `hash` "hash.value"
	x: [{subscribe: "raw"}, {switch: "m", cases: default: []}, {to: "out"}] // error schema at `default` "else: []"
	y: [{subscribe: "raw"}, {let: h: "r"}, {switch: "$h", cases: default: [{set: text: "'$h'"}], else: []}, {to: "out"}]
}
sinks: out: driver: "stdout"
