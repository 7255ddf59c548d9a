// Keeps an untouched copy of each request, and goes on with a slim one.
name: "fork"

sources: requests: {driver: "file", path: {env: "LOGS", default: "examples/fork/requests.ndjson"}}

pipelines: main: [
	{from: "requests"},
	{fork: [{to: "originals"}]},
	{where: "status >= 400"},
	{drop: ["headers[*].value"]},
	{rename: {"http.status": "status"}},
	{to: "errors"},
]

sinks: {
	originals: {driver: "file", path: "out/requests.ndjson.gz"}
	errors: driver: "stdout"
}

tests: "the copy keeps its headers": {
	let request = {status: 500, headers: [{name: "cookie", value: "id=1"}]}
	input: [{source: "requests", message: request}]
	expect: originals: [request]
	expect: errors: [{http: status: 500, headers: [{name: "cookie"}]}]
}
