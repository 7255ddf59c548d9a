package schema

// Pushes log lines to Grafana Loki.
#Sinks: loki: {
	// The server, such as `"https://loki:3100"`.
	url!: #Setting
	// The labels of an event's stream. One that is null or empty is left out.
	labels!: [string]: #Expr
	// How many streams may have had an event in the last 30 minutes. An event for a further one is a dead letter.
	max_streams: *5000 | int & >=1
	// The entry's time: RFC 3339, or seconds, milliseconds, microseconds or nanoseconds since 1970. The default is the time of sending.
	time?: #Expr
	#Body

	// The tenant, which is sent as `X-Scope-OrgID`.
	tenant?: #Template
	// The credentials: `username` and `password`, or `token`.
	auth?: #Auth
	// Authorities and a client certificate for `https`.
	tls?: #TLS
} @driver(package=sink/loki)
