sources: {
	bare: {driver: "syslog", anonymous: true, listen: "5140", source_type: "x"} // error schema → ":5140"
	url: {driver: "syslog", anonymous: true, listen: "tcp://127.0.0.1:5141", source_type: "x"} // error schema → "127.0.0.1:5141"
	high: {driver: "syslog", anonymous: true, listen: ":70000", source_type: "x"} // error schema "65535"
	tcp: {driver: "syslog", anonymous: true, listen: ":514", protocol: "tcp", source_type: "x"}
	udp: {driver: "syslog", anonymous: true, listen: ":514", protocol: "udp", source_type: "x"}
	again: {driver: "syslog", anonymous: true, listen: "127.0.0.1:514", protocol: "tcp", source_type: "x"} // error schema "same port"
	port_as_path: {driver: "socket", anonymous: true, protocol: "unix", listen: ":9000"} // error schema "no path"
	open_socket: {driver: "socket", protocol: "unix", listen: "/run/in.sock"} // error open-listener
	bare_tls: {driver: "syslog", anonymous: true, listen: ":1", tls: {}} // error schema "cert and key"
	named: {driver: "syslog", anonymous: true, listen: ":2", tls: {cert: "c", key: "k", verify: "full"}} // error schema "for a client"
	bucket: {driver: "aws_s3", queue_url: {env: "Q"}, routing: {default: "x", rules: [
		{match_field: ".source_type", match_value: "a", source_type: "x"}, // error pull-source-type ".key"
		{match_type: "prefix", match_value: "logs/", source_type: "x"},
		{match_type: "regex", match_value: "^logs/[0-9]+/a-longer-part/", source_type: "x"}, // error unreachable-rule
	]}}
	files: {driver: "file", path: "logs/**/*.log", routing: {default: "x", rules: [
		{match_type: "prefix", match_value: "conn", source_type: "x"}, // error never-matches ".name"
		{match_type: "suffix", match_value: ".json", source_type: "x"}, // error never-matches
		{match_type: "regex", match_value: "^dns.*something", source_type: "x"}, // error never-matches
		{match_value: "a.log", source_type: "x"}, // error never-matches
		{match_field: ".name", match_type: "prefix", match_value: "logs/", source_type: "x"}, // error never-matches
		{match_field: ".name", match_value: "*.log", source_type: "x"}, // error never-matches "wildcards"
		{match_type: "suffix", match_value: ".tmp", source_type: null},
		{match_field: ".name", match_type: "prefix", match_value: "conn", source_type: "x"},
		{match_type: "prefix", match_value: "logs/a/", source_type: "rows"},
		{match_field: ".message.kind", match_value: "a", source_type: "tagged"},
		{match_type: "suffix", match_value: "users.log", source_type: "rows"}, // error bad-pipeline "move this rule"
	]}}
	for ending in ["json", "csv"] {(ending): {driver: "file", path: "./*.\(ending)", routing: {default: "x", rules: [
		{match_type: "suffix", match_value: ".json", source_type: "x"},
	]}}}
	berlin: {driver: "file", path: "a", timezone: "Europe/Berlin"}
	tokyo: {driver: "file", path: "b", timezone: "Asia/Tokyo"}
}
parsers: rows: format: "csv"
parsers: tagged: steps: [
	{set: source_type: "'y'"}, // error bad-pipeline "source_type"
	{rename: source_type: "kind"}, // error bad-pipeline "source_type"
]
topics: zoned: {}
pipelines: {
	for name in ["bare", "url", "high", "tcp", "udp", "again", "port_as_path", "open_socket", "bare_tls", "named", "bucket", "files", "json", "csv"] {(name): [{from: name}, {to: "out"}]}
	for name in ["berlin", "tokyo"] {(name): [{from: name}, {publish: "zoned"}]}
	early: [{subscribe: "zoned"}, {set: t: "parse_time(t, '%F %T')"}, {to: "out"}]
	late: [{subscribe: "zoned"}, {summarize: t: "last(t)"}, {set: t: "parse_time(t, '%F %T')"}, {to: "out"}] // error type-mismatch "time zones"
	merged: [{subscribe: "zoned"}, {parallel: [{merge: "m"}, {deduplicate: ["u"]}], route_by: "u"}, {to: "out"}] // error split-state "before the parallel"
	dropped: [{subscribe: "zoned"}, {parallel: [{drop: ["u.id"]}, {deduplicate: ["u"]}], route_by: "u"}, {to: "out"}] // error split-state
	redacted: [{subscribe: "zoned"}, {parallel: [{redact: ["x"]}, {deduplicate: ["u"]}], route_by: "u"}, {to: "out"}] // error split-state
	narrowed: [{subscribe: "zoned"}, {parallel: [{select: ["u.id"]}, {deduplicate: ["u"]}], route_by: "u"}, {to: "out"}] // error split-state
	untouched: [{subscribe: "zoned"}, {route_by: "u.id", parallel: [
		{merge: "parse_regex(m, '(?P<v>.)')"}, {drop: ["w"]}, {redact: ["x"], fields: ["v"]}, {select: ["u.id"]}, {deduplicate: ["u.id"]},
	]}, {to: "out"}]
}
sinks: out: {driver: "http", url: "https://siem.example", tls: verify: "chain"} // error schema "needs ca"
sinks: plain: {driver: "http", url: "http://siem.example", tls: {}} // warning schema → "https://siem.example"
pipelines: plain: [{subscribe: "zoned"}, {to: "plain"}]
