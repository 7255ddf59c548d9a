package schema

// Receives syslog messages.
#Sources: syslog: {
	#Listener

	// TCP takes both framings: by line and by length.
	protocol: *"tcp" | "udp"
	#Typing
	#Encoded
} @driver(push, package=source/syslog, field=app, format=syslog, replays=false)

#Fields: syslog: {
	// The application's name, or the tag.
	app?: string
	// The host that the message names.
	host?: string
	// The facility's name, such as `auth`.
	facility?: string
	// The severity's name, such as `warning`.
	severity?: string
	// The sender's address.
	peer!: string
}

// Sends syslog messages, whose headers come from the fields that the syslog format gives.
#Sinks: syslog: {
	// The receiver's host and port, such as `"logs.example.com:6514"`.
	address!: #Setting
	// UDP loses messages without a sign.
	protocol: *"tcp" | "udp"
	// Turns on TLS, over TCP.
	tls?: #TLS
	// The header's form. That of 3164 has no year, zone or fraction of a second.
	rfc: *5424 | 3164
	// How TCP keeps messages apart. The default is `"length"`, but `"newline"` for RFC 3164 without TLS.
	framing?: "length" | "newline"
	// The longest message that the receiver takes whole, with its header. A longer one is a dead letter. The default suits rsyslog's.
	max_size: *8096 | #Size
	// The text after the header. The default is `message`, or the whole event if the header cannot hold all its other fields.
	body?: #Expr
} @driver(package=sink/syslog, time=timestamp, reads=timestamp timestamp_text facility severity host app procid msgid structured_data message)
