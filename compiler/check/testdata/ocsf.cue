sources: in: driver: "stdin"
topics: raw: {}
let common = {time: "t", activity_id: 1, severity_id: 1, metadata: product: name: value: "x"}
let login = {common, user: uid: "u", dst_endpoint: ip: "ip"}
pipelines: {
	ingest: [{from: "in"}, {publish: "raw"}]
	a: [{subscribe: "raw"}, {ocsf: "authentification"}, {to: "out"}] // error unknown-name "authentication"
	b: [{subscribe: "raw"}, {ocsf: "authentication", map: {login, user: nmae: "n"}}, {to: "out"}] // error unknown-field at `nmae` "name"
	c: [{subscribe: "raw"}, {ocsf: "authentication", map: {login, status_id: "ok ? 1 : 7"}}, {to: "out"}] // error type-mismatch "2 (Failure)"
	d: [{subscribe: "raw"}, {ocsf: "authentication", map: {login, dst_endpoint: port: 70000}}, {to: "out"}] // error type-mismatch "port_t"
	e: [{subscribe: "raw"}, {ocsf: "authentication", map: {login, src_endpoint: "lower(h)"}}, {to: "out"}] // error type-mismatch "src_endpoint.name"
	f: [{subscribe: "raw"}, {ocsf: "authentication", map: {common, service: name: "s"}}, {to: "out"}] // error schema "needs the attribute user"
	g: [{subscribe: "raw"}, {ocsf: "authentication", map: {common, user: name: "u"}}, {to: "out"}] // error schema "service, dst_endpoint"
	h: [{subscribe: "raw"}, {ocsf: "authentication", map: {login, class_uid: 3002}}, {to: "out"}] // error schema "itself"
	i: [{subscribe: "raw"}, {ocsf: "authentication", map: {login, api: operation: "o"}}, {to: "out"}] // error schema "profile cloud"
	j: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {where: "user.name == 'x'"}, {to: "out"}] // error unknown-field "ocsf step"
	k: [{subscribe: "raw"}, {select: {login, count: "lower(n)"}}, {ocsf: "authentication"}, {to: "out"}] // error type-mismatch "count"
	l: [{subscribe: "raw"}, {set: colour: "c"}, {set: colour: 1}, {ocsf: "authentication"}, {to: "out"}] // error unknown-field "colour"
	m: [{subscribe: "raw"}, {ocsf: "authentication", otherwise: "base_event"}, {to: "out"}] // error schema "map"
	n: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {where: "class_uid == 3001"}, {to: "out"}] // error never-matches
	o: [{subscribe: "raw"}, {ocsf: "authentication", map: {login, unmapped: x: "y"}}, {to: "out"}] // error schema "step before"
}
sinks: out: driver: "stdout"
