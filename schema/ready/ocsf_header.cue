package ready

// The start of a parser for lines that may have a syslog header. The header's fields go under `syslog`, where no key
// of the record can overwrite them, and what follows the header is $text.
_ocsfHeader: {
	format: string
	steps: [
		if format == "syslog" {replace: "{syslog: this}"},
		if format != "syslog" {set: syslog: "parse_syslog(message) ?? null"},
		if format == "syslog" {let: text: "syslog.message"},
		if format != "syslog" {let: text: "syslog.message ?? message"},
		if format != "syslog" {drop: ["message"]},
		{drop: ["syslog.message"]},
	]
}
