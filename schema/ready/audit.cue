package ready

// Okta's System Log. Its own actor record gains a user.
okta_sso: {
	format: "json"
	steps: [{set: {
		time:              (_milliseconds & {of: "published"}).expr
		activity_name:     "eventType"
		"src_endpoint.ip": (_address & {of: "client.ipAddress"}).expr
		"actor.user.name": "actor.alternateId"
	}}]
	#event: #Common & {eventType?: string, severity?: "DEBUG" | "INFO" | "WARN" | "ERROR" @ordered(), outcome?: {result?: string, ...}}
	#sample: #Sample & {
		message: {published: "2026-01-01T00:00:00.500Z", eventType: "user.session.start", severity: "INFO", client: ipAddress: "203.0.113.9", actor: {alternateId: "admin@example.org", ...}}
		adds: {time: 1767225600500, activity_name: "user.session.start", src_endpoint: ip: "203.0.113.9", actor: {user: name: "admin@example.org", ...}}
	}
}

// Google Cloud's audit logs, as LogEntry records.
gcp_audit: {
	format: "json"
	steps: [{set: {
		time:                    (_milliseconds & {of: "timestamp"}).expr
		activity_name:           "protoPayload.methodName"
		"src_endpoint.ip":       (_address & {of: "protoPayload.requestMetadata.callerIp"}).expr
		"dst_endpoint.hostname": "protoPayload.serviceName"
		"actor.user.name":       "protoPayload.authenticationInfo.principalEmail"
	}}]
	#event: #Common & {logName?: string, protoPayload?: {methodName?: string, serviceName?: string, resourceName?: string, ...}}
	#sample: #Sample & {
		message: {timestamp: "2026-01-01T00:00:00.123456789Z", protoPayload: {methodName: "SetIamPolicy", requestMetadata: callerIp: "private", authenticationInfo: principalEmail: "admin@example.org"}}
		adds: {time: 1767225600123, activity_name: "SetIamPolicy", actor: user: name: "admin@example.org"}
	}
}

// LimaCharlie's sensor events. A connection event gives its first connection.
limacharlie_edr: {
	format: "json"
	steps: [{set: {
		time:                    "int(routing.event_time) ?? null"
		activity_name:           "routing.event_type"
		"src_endpoint.ip":       (_address & {of: "routing.int_ip"}).expr
		"src_endpoint.hostname": "routing.hostname"
		"dst_endpoint.ip":       "event.DESTINATION.IP_ADDRESS ?? event.NETWORK_ACTIVITY[0].DESTINATION.IP_ADDRESS"
		"dst_endpoint.port":     "event.DESTINATION.PORT ?? event.NETWORK_ACTIVITY[0].DESTINATION.PORT"
		"actor.user.name":       "event.USER_NAME"
	}}]
	#event: #Common & {routing?: {event_type?: string, hostname?: string, sid?: string, ...}}
	#sample: #Sample & {
		message: {routing: {event_time: 1767225600000, event_type: "NEW_PROCESS", int_ip: "192.0.2.10", hostname: "web-01"}, event: USER_NAME: "root"}
		adds: {time: 1767225600000, activity_name: "NEW_PROCESS", src_endpoint: {ip: "192.0.2.10", hostname: "web-01"}, actor: user: name: "root"}
	}
}
