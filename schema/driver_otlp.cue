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
