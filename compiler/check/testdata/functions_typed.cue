sources: in: driver: "stdin"
tables: geo: path: "GeoLite2-City.MMDB"
tables: named: path: {env: "GEO"}
pipelines: {
	a: [{from: "in"}, {publish: "raw"}]
	b: [{subscribe: "raw"}, {set: x: "parse_csv(m, ',', ['user', '']).usr"}, {to: "out"}] // error unknown-field at `usr` "user"
	c: [{subscribe: "raw"}, {set: x: "parse_csv(m, ',', ['a', 'a'])"}, {to: "out"}] // error type-mismatch "twice"
	d: [{subscribe: "raw"}, {set: x: "parse_csv(m, ',', names)"}, {to: "out"}] // error type-mismatch at `names` "quoted strings"
	e: [{subscribe: "raw"}, {set: x: "parse_kv(m, '')"}, {to: "out"}] // error type-mismatch "empty"
	f: [{subscribe: "raw"}, {set: x: "parse_kv(m, '=')"}, {to: "out"}] // error type-mismatch "finds no pair"
	g: [{subscribe: "raw"}, {set: x: "parse_leef(m).vendr"}, {to: "out"}] // error unknown-field at `vendr` "vendor"
	h: [{subscribe: "raw"}, {set: x: "parse_winlog(m).System.EventId"}, {to: "out"}] // error unknown-field at `EventId` "EventID"
	i: [{subscribe: "raw"}, {where: "parse_user_agent(m).device == 'bot'"}, {to: "out"}] // error never-matches
	j: [{subscribe: "raw"}, {set: x: "compact({user: {name: m}}).user.nme"}, {to: "out"}] // error unknown-field at `nme`
	k: [{subscribe: "raw"}, {set: x: "lower(unique(concat([1], flatten([[len(m)]])))[0])"}, {to: "out"}] // error type-mismatch
	l: [{subscribe: "raw"}, {set: x: "from_pairs(keys(m))"}, {to: "out"}] // error type-mismatch "list of pairs"
	m: [{subscribe: "raw"}, {set: x: "lower(values({a: 1})[0])"}, {to: "out"}] // error type-mismatch
	n: [{subscribe: "raw"}, {set: x: "[lookup('geo', ip).city, lookup('named', ip), flatten(m), compact(m), to_pairs(m)]"}, {to: "out"}]
}
topics: raw: {}
sinks: out: driver: "stdout"
