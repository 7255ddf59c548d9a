package schema

// The keys that every source has.
#Typing: {
	// How payloads become events, where no parser says otherwise. The default is `json`, or `syslog` for that driver.
	format?: #Format
	// The type of the whole feed. A source has this or `routing`, not both.
	source_type?: #Name
	// Rules that decide each event's type.
	routing?: #Routing
	// The zone of times that state no offset, such as `"Europe/Berlin"`. The default is UTC.
	timezone?: #Name
	// Joins the lines of one record, in the formats `lines`, `container` and `syslog`. `"stack_traces"` stands for `{stack_traces: true}`.
	multiline?: #Joining
}

// `"stack_traces"`, or a struct with the rule.
#Joining: #Multiline | "stack_traces" @form(joining)

// Which lines of a file, a stream or a connection belong together. It has one of `start`, `continues` and `stack_traces`.
#Multiline: {
	// A record runs up to the next line that matches this.
	start?: #Regex
	// A line that matches this belongs to the one before it.
	continues?: #Regex
	// Joins the traces of Java, Python, Go, .NET and Node.
	stack_traces?: bool
	// How long a record waits for its next line.
	timeout: *"1s" | #Duration
}

// The key of every source that reads bytes as text.
#Encoded: {
	// The encoding of text with no byte-order mark: a WHATWG label, such as `"windows-1252"` or `"utf-16le"`. The default is UTF-8.
	encoding?: #Name
}

// Routing tags each event with a top-level `source_type`.
#Routing: {
	// The first rule that matches wins.
	rules?: [...#Rule]
	// The type of what no rule matched; `null` discards it. Pull and local sources must state it.
	default?: #Name | null
}

// One routing rule.
#Rule: {
	// A field of the driver, `.message` for the payload as text, or `.message.a.b` inside it. The default is the driver's first field.
	match_field?: #Path
	// How to compare. All are case-sensitive; `regex` is RE2, unanchored.
	match_type: *"exact" | "prefix" | "suffix" | "contains" | "regex"
	// The text to look for, or a list of which any may match. A number or a boolean matches by its JSON text.
	match_value!: string | [string, ...string]
	// The type of what matches; `null` discards it.
	source_type!: #Name | null
}

// The keys that every push source has.
#Listener: {
	// The address to listen on, such as `":8080"`.
	listen!: #Setting
	// The listener's certificate, and the authorities of its clients.
	tls?: #TLS
	// Accepts events from anyone who can connect.
	anonymous: *false | bool
}
