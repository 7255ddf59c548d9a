package ready

// Steps that make the record at `path` the event, and keep all that stood around it as `envelope`.
_ocsfUnwrap: {
	path: string
	// How to read the record from there.
	record: *path | string
	steps: [
		{let: inner: record},
		{drop: [path]},
		{replace: "{envelope: this}"},
		{drop: ["envelope.source_type"]},
		{merge: "$inner"},
	]
}

// A step that does the same as _ocsfUnwrap for JSON that has come as the text of `message`, as from syslog or CloudWatch Logs.
_ocsfUnwrapMessage: {if: "message != null", then: [
	{let: parsed: "parse_json(message) ?? null"},
	{if: "type_of($parsed) == 'record'", then: (_ocsfUnwrap & {path: "message", record: "$parsed"}).steps},
]}
