// Parses a web server's access log with a regular expression, and types its fields.
name: "access-log"

sources: web: {driver: "file", path: {env: "LOGS", default: "examples/access-log/access.log"}, format: "lines"}

_combined: #"^(?P<client>[^ ]+) [^ ]+ (?P<user>[^ ]+) \[(?P<time>[^\]]+)\] "(?P<method>[A-Z]+) (?P<path>[^ ]+) (?P<protocol>[^"]+)" (?P<status>\d+) (?P<bytes>\d+) "(?P<referrer>[^"]*)" "(?P<agent>[^"]*)"$"#

pipelines: main: [
	{from: "web"},
	{merge: "parse_regex(message, `\(_combined)`)"},
	{set: {time: "parse_time(time, '%d/%b/%Y:%H:%M:%S %z')", status: "int(status)", bytes: "int(bytes)"}},
	// A line that does not match keeps its text.
	{if: "has(client)", then: [{drop: ["message"]}]},
	{to: "out"},
]

sinks: out: driver: "stdout"

tests: "a request gets numbers, and a time in UTC": {
	input: [{source: "web", message: #"198.51.100.7 - kim [01/Jan/2026:09:00:00 +0100] "GET /api/items?page=2 HTTP/1.1" 200 5120 "https://shop.example.org/" "curl/8.5.0""#}]
	expect: out: [{
		client:   "198.51.100.7"
		user:     "kim"
		time:     "2026-01-01T08:00:00Z"
		method:   "GET"
		path:     "/api/items?page=2"
		protocol: "HTTP/1.1"
		status:   200
		bytes:    5120
		referrer: "https://shop.example.org/"
		agent:    "curl/8.5.0"
	}]
}

tests: "another line keeps its text": {
	input: [{source: "web", message: "server restarted"}]
	expect: out: [{message: "server restarted"}]
}
