package schema

// Receives OpenTelemetry logs, over gRPC and HTTP on one port.
#Sources: otlp: {
	#Listener

	// The bearer tokens that senders may present.
	tokens?: [#Token, ...#Token]
	#Typing
} @driver(push, package=source/otlp, field=scope)

#Fields: otlp: {
	// The name of the instrumentation scope.
	scope?: string
	// The resource's attributes, such as `resource.service.name` in a rule.
	resource!: {[string]: string | number | bool | [..._]}
	// The sender's address.
	peer!: string
}

// The events of the drivers that compose their own.
#Events: otlp: {
	time?:            string
	severity_text?:   string
	severity_number?: int
	event_name?:      string
	trace_id?:        string
	span_id?:         string
	body?:            _
	attributes!: {...}
	resource!: {[string]: string | number | bool | [..._]}
	scope!: {name?: string, version?: string, attributes?: {...}}
}

// Sends events as OpenTelemetry logs. A field that is no part of a log record becomes an attribute.
#Sinks: otlp: {
	// The receiver, such as `"https://collector:4318"`. Over HTTP, a URL without a path gets `/v1/logs`.
	url!: #Setting
	// Both carry protobuf. gRPC is usually on port 4317.
	protocol: *"http" | "grpc"
	// More headers for each request, such as `authorization`.
	headers?: [string]: #Private
	// Authorities and a client certificate for `https`.
	tls?: #TLS
	// Attributes of the resource, over those in the event's `resource`. One that is null is left out.
	resource?: [string]: #Expr
	// The record's time: RFC 3339, or seconds, milliseconds, microseconds or nanoseconds since 1970. The default is the event's `time`.
	time?: #Expr
	// The record's body. The default is the event's `body`, or else its `message`. The other fields are still sent.
	body?: #Expr
} @driver(package=sink/otlp, time=time)
