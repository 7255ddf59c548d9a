package ready

// The start of a parser for lines that may have a syslog header. The header's fields go under `syslog`, where no key
// of the record can overwrite them. They are also $header, and what follows the header is $text.
_ocsfHeader: {
	format: string
	if format == "syslog" {
		steps: [
			{let: {header: "this", text: "$header.message"}},
			(_ocsfKeepHeader & {line: "$raw", text: "$text", to: "header"}).steps,
			{drop: ["message"]},
			{replace: "{syslog: this}"},
			{drop: ["syslog.source_type"]},
		]
	}
	if format != "syslog" {
		steps: [
			{let: {header: "parse_syslog(message) ?? null", text: "$header.message ?? message"}},
			{if: "$header != null", then: [
				{set: syslog: {for field in fields {(field): "$header.\(field)"}}},
				(_ocsfKeepHeader & {line: "message", text: "$text", to: "syslog.header"}).steps,
			]},
			{drop: ["message"]},
		]
	}
}

// The fields that parse_syslog gives, except `message`. Setting them one by one avoids copying the message.
let fields = ["timestamp", "timestamp_text", "facility", "severity", "host", "app", "procid", "msgid", "structured_data"]

// A header may say more than its fields: a relay's host and time, or Cisco's sequence numbers and node.
// These steps keep all that stands before `text` in `line`, unless it has one of the usual forms.
_ocsfKeepHeader: {
	line: string
	text: string
	to:   string
	steps: [
		{let: header_text: "slice(\(line), 0, len(\(line)) - len(\(text)))"},
		{if: "not ($header_text matches `^(?:<\\d+> ?)?(?:\(rfc5424)|\(rfc3164))$`)", then: [{set: (to): "$header_text"}]},
	]
}

let rfc5424 = #"1 \S+ \S+ \S+ \S+ \S+ (?:-|\[.*\]) ?"#

// RFC 3164's time, host and tag. A bare number does not count as a host, since it may be a sequence number.
let rfc3164 = #"(?:(?:[A-Z][a-z]{2} +\d+ (?:\d{4} )?\d\d:\d\d:\d\d|\d{4}-\S+):? (?:\d*[A-Za-z._-][\w.-]* (?:: )?)?)?(?:[A-Za-z%][\w.%-]*(?:\[\d+\])?: ?)?"#
