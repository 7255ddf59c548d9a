limits: memory: "1Gi" // error schema "16Mi"
limits: depth: 0 // error schema "at least 1"
sources: a: {driver: "flie", path: "x"} // error schema at `"flie"` "file"
sources: b: {driver: "file", pth: "x"} // error schema at `pth` "path"
sources: c: {driver: "file", path: "x", watch: "soon"} // error schema "duration"
sources: d: {driver: "kafka", brokers: "k:9092", topics: ["t"], group: "g", source_type: "x"} // error schema "brackets"
sources: e: {driver: "file", path: "x", routing: rules: []} // error schema "default"
sources: f: {driver: "file", path: "x", source_type: "a", routing: default: "b"} // error schema "both"
sources: g: {driver: "file", path: {env: "$HOME"}} // error schema "variable"
sources: h: {driver: "http", listen: ":1", tokens: ["abc"]} // error literal-secret
sources: i: {driver: "vector", listen: ":2", tls: {cert: "c", key: "k"}} // error open-listener "client_ca"
sources: j: {driver: "file", path: "x", format: "zeek"} // error schema "zeek_tsv"
sources: k: {driver: "stdin", routing: {default: null, rules: [{match_value: "x", source_type: "y"}]}} // error schema "match_field"
sources: l: {path: "x"} // error schema "driver"
sources: m: {driver: "file", path: string} // error schema "no single value"
sources: n: {driver: "file", path: 'x'} // error schema "double quotes"
sources: o: {driver: "file", path: "x"}
sources: o: path: "y" // error schema "two different values"
for name, _ in sources {pipelines: (name): [{from: name}, {publish: "t"}]}
topics: t: {}
topics: u: event: {a: string} // error schema "#event"
topics: v: #event: {_path?: string} // error schema "quote it: "_path""
topics: w: #event: {a: string @ordered()} // error schema "choice"
pipelines: {
	p1: [{subscribe: "t"}, {filter: "x"}, {to: "out"}] // error schema "where"
	p2: [{subscribe: "t"}, {where: "x", set: {}}, {to: "out"}] // error schema "two steps"
	p3: [{subscribe: "t"}, {set: {_path: "x"}}, {to: "out"}] // error schema at `_path` "quote it"
	p4: [{subscribe: "t"}, {where: user: name: "x"}, {to: "out"}] // error schema "write it in the string"
	p5: [{subscribe: "t", buffer: "lossy"}, {to: "out"}] // error schema "drop"
	p6: [{subscribe: "t"}, {parallel: [{deduplicate: ["a"]}], routeby: "a"}, {to: "out"}] // error schema "route_by"
	p7: [{subscribe: "t"}, {set: {a: 1, "a.b": 2}}, {to: "out"}] // error schema "both"
	p8: {subscribe: "t"} // error schema "list of steps"
	p9: [{subscribe: "t"}, {deduplicate: []}, {to: "out"}] // error schema "empty"
}
sinks: out: driver: "stdout"
sinks: s: {driver: "store", path: "x", body: "a"} // error schema "body"
sinks: u: {driver: "http", url: "https://user:pass@host/"} // error literal-secret "password"
sinks: h: {driver: "http", url: "https://host/", headers: Authorization: "Bearer x"} // error literal-secret
sinks: e: {driver: "http", url: "https://host/", token: {env: "TOKEN"}} // error literal-secret
