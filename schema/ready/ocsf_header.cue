package ready

// The start of a parser for lines that may have a syslog header. The header's fields go under `syslog`, where no key
// of the record can overwrite them. They are also $header, and what follows the header is $text.
_ocsfHeader: {
	format: string
	if format == "syslog" {
		steps: [{let: {header: "this", text: "$header.message"}}, {drop: ["message"]}, {replace: "{syslog: this}"}]
	}
	if format != "syslog" {
		steps: [
			{let: {header: "parse_syslog(message) ?? null", text: "$header.message ?? message"}},
			{drop: ["message"]},
			{if: "$header != null", then: [{set: syslog: "$header"}, {drop: ["syslog.message"]}]},
		]
	}
}
