import "github.com/pipec-dev/pipec/schema/ocsf"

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
	uid: [{subscribe: "raw"}, {ocsf: "3002", map: login}, {to: "out"}] // error unknown-name "authentication"
	dropped: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {drop: ["pw"]}, {to: "out"}] // error unknown-field "unmapped.pw"
	nulled: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {set: pw: "null"}, {to: "out"}] // error unknown-field "unmapped.pw"
	masked: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {redact: ["x"], fields: ["user.pw"]}, {to: "out"}] // error unknown-field "unmapped.user.pw"
	renamed: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {rename: "unmapped.p": "pw"}, {select: ["time"]}, {to: "out"}] // error unknown-field "unmapped.pw"
	hidden: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {drop: ["unmapped.pw"]}, {to: "out"}]
	plain: [{subscribe: "raw"}, {publish: "mixed"}]
	mapped: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {publish: "mixed"}]
	missed: [{subscribe: "mixed"}, {drop: ["pw"]}, {to: "out"}] // warning unknown-field "unmapped.pw"
	both: [{subscribe: "mixed"}, {drop: ["pw", "unmapped.pw"]}, {to: "out"}]
	hashed: [{subscribe: "raw"}, {ocsf: "authentication", map: {login, user: name: "sha256(lower(email))"}}, {to: "out"}] // error schema "in clear"
	hashedEach: [{subscribe: "raw"}, {ocsf: "authentication", map: {login, metadata: labels: "map(emails, sha256(#))"}}, {to: "out"}] // error schema "in clear"
	hashedBefore: [{subscribe: "raw"}, {set: email: "sha256(email)"}, {ocsf: "authentication", map: {login, user: name: "email"}}, {to: "out"}]
	shown: [{subscribe: "raw"}, {ocsf: "authentication", map: {login, metadata: uid: "md5(u)"}}, {to: "out"}]
	hashedInLet: [{subscribe: "raw"}, {let: h: "sha256(email)"}, {ocsf: "authentication", map: {login, user: name: "$h"}}, {to: "out"}] // error schema "keep email in clear"
	hashedLocal: [{subscribe: "raw"}, {let: e: "lower(email)"}, {ocsf: "authentication", map: {login, user: name: "sha256($e)"}}, {to: "out"}] // error schema "keep email in clear"
	hashedInSet: [{subscribe: "raw"}, {if: "ok", then: [{set: h: "md5(email)"}]}, {ocsf: "authentication", map: {login, user: name: "h"}}, {to: "out"}] // error schema "keep email in clear"
	hashedMoved: [{subscribe: "raw"}, {let: h: "sha1(email)"}, {rename: mail: "email"}, {ocsf: "authentication", map: {login, user: name: "$h"}}, {to: "out"}] // error schema "keep mail in clear"
	hashedPart: [{subscribe: "raw"}, {let: m: "parse_kv(line)"}, {ocsf: "authentication", map: {login, user: name: "sha256($m.user)"}}, {to: "out"}] // error schema "keep line in clear"
	hashedDropped: [{subscribe: "raw"}, {let: h: "sha256(email)"}, {drop: ["email"]}, {ocsf: "authentication", map: {login, user: name: "$h"}}, {to: "out"}]
	hashedOver: [{subscribe: "raw"}, {let: h: "sha256(email)"}, {set: email: "$h"}, {ocsf: "authentication", map: {login, user: name: "$h"}}, {to: "out"}]
	hashedKept: [{subscribe: "raw"}, {let: h: "md5(text)"}, {set: text: "text"}, {ocsf: "authentication", map: {login, metadata: uid: "$h"}}, {to: "out"}]
	hashedAside: [{subscribe: "raw"}, {let: h: "md5(text)"}, {where: "$h endsWith '8'"}, {ocsf: "authentication", map: {login}}, {to: "out"}]
	shownLocal: [{subscribe: "raw"}, {let: body: "trim(text)"}, {ocsf: "authentication", map: {login, message: "$body", metadata: uid: "md5($body)"}}, {to: "out"}]
	relabelled: [{subscribe: "raw"}, {select: {login, class_uid: 4001}}, {ocsf: "authentication"}, {to: "out"}] // error type-mismatch "contradicts"
	deprecated: [{subscribe: "raw"}, {ocsf: "authentication", map: {login, actor: invoked_by: "u"}}, {to: "out"}] // warning schema "deprecates"
	stale: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {set: severity_id: 5}, {to: "out"}] // warning schema "severity_id"
	foreign: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {set: foo: 5}, {to: "out"}] // warning schema "foo"
	lacking: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {drop: ["user"]}, {to: "out"}] // warning schema "user"
	renewed: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {set: severity_id: 5}, {ocsf: "authentication"}, {to: "out"}]
	harmless: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {set: {message: "'x'", "unmapped.foo": 1}}, {to: "out"}]
	left: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {set: foo: 5}, {select: ["foo"]}, {to: "out"}]
	profile: [{subscribe: "raw"}, {ocsf: "authentication", map: {login, metadata: profiles: value: ["clod"]}}, {to: "out"}] // error type-mismatch "cloud"
	caption: [{subscribe: "raw"}, {ocsf: "authentication", map: {login, severity: value: "High"}}, {to: "out"}] // error type-mismatch "contradicts"
	seconds: [{subscribe: "raw"}, {ocsf: "authentication", map: {login, start_time: 1767225600}}, {to: "out"}] // error type-mismatch "timestamp_t"
	typed: [{subscribe: "raw"}, {ocsf: "authentication", map: login}, {publish: "logins"}]
	tagged: [{subscribe: "logins"}, {where: "source_type == 'x'"}, {to: "out"}]
	otherClass: [{subscribe: "raw"}, {ocsf: "account_change", map: {common, user: uid: "u"}}, {publish: "logins"}] // error type-mismatch "are of account_change"
}
topics: mixed: {}
topics: logins: #event: ocsf.#Authentication
sinks: out: driver: "stdout"
