sources: in: driver: "stdin"
sinks: out: driver:  "stdout"
topics: typed: #event: {ttl?: uint8, id?: =~"^a", ...}
pipelines: {
	ingest: [{from: "in"}, {publish: "typed"}]
	equal: [{subscribe: "typed"}, {where: "ttl == 300"}, {to: "out"}] // error never-matches at `300` "<=255"
	among: [{subscribe: "typed"}, {where: "ttl in [1, -1]"}, {to: "out"}] // error never-matches at `-1` ">=0"
	above: [{subscribe: "typed"}, {where: "ttl > 300"}, {to: "out"}] // error never-matches at `300` "<=255"
	mirrored: [{subscribe: "typed"}, {where: "300 <= ttl"}, {to: "out"}] // error never-matches at `300` "<=255"
	text: [{subscribe: "typed"}, {where: "id == 'b'"}, {to: "out"}] // error never-matches "^a"
	cases: [{subscribe: "typed"}, {switch: "ttl", cases: "300": []}, {to: "out"}] // error never-matches "never"
	possible: [{subscribe: "typed"}, {where: "ttl == 255 or ttl < 300 or ttl + 100 == 300 or (ttl ?? 300) == 300 or id > 'B1'"}, {to: "out"}]
}
