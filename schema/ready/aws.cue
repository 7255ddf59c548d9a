package ready

aws_cloudtrail: {
	format: "cloudtrail"
	steps: [{set: {
		time:              (_milliseconds & {of: "eventTime"}).expr
		activity_name:     "eventName"
		"src_endpoint.ip": (_address & {of: "sourceIPAddress"}).expr
		"dst_endpoint.hostname": "eventSource"
		"actor.user.name": "userIdentity.userName ?? userIdentity.sessionContext.sessionIssuer.userName ?? userIdentity.arn ?? userIdentity.invokedBy"
	}}]
	#event: #Common & {eventName?: string, eventSource?: string, awsRegion?: string, errorCode?: string}
	#sample: #Sample & {
		message: {eventTime: "2026-01-01T00:00:00Z", eventSource: "s3.amazonaws.com", eventName: "GetObject", sourceIPAddress: "203.0.113.9", userIdentity: userName: "deploy"}
		adds: {time: 1767225600000, activity_name: "GetObject", src_endpoint: ip: "203.0.113.9", dst_endpoint: hostname: "s3.amazonaws.com", actor: user: name: "deploy"}
	}
}

aws_vpc_flow: {
	format: "vpc_flow"
	steps: [{set: {
		time:                "(start * 1000) ?? null"
		activity_name:       "action"
		"src_endpoint.ip":   "srcaddr"
		"src_endpoint.port": "srcport"
		"dst_endpoint.ip":   "dstaddr"
		"dst_endpoint.port": "dstport"
	}}]
	#event: #Common & {action?: string, protocol?: int, bytes?: int, packets?: int}
	#sample: #Sample & {
		message: "srcaddr dstaddr srcport dstport start action\n203.0.113.9 192.0.2.10 40112 22 1767225600 REJECT"
		fields: {srcaddr: "203.0.113.9", dstaddr: "192.0.2.10", srcport: 40112, dstport: 22, start: 1767225600, action: "REJECT"}
		adds: {time: 1767225600000, activity_name: "REJECT", src_endpoint: {ip: "203.0.113.9", port: 40112}, dst_endpoint: {ip: "192.0.2.10", port: 22}}
	}
}

aws_waf: {
	format: "json"
	steps: [{set: {
		time:                    "int(timestamp) ?? null"
		activity_name:           "action"
		"src_endpoint.ip":       "httpRequest.clientIp"
		"dst_endpoint.hostname": "filter(httpRequest.headers, lower(#.name) == 'host')[0].value ?? null"
	}}]
	#event: #Common & {action?: string, terminatingRuleId?: string, httpRequest?: {uri?: string, httpMethod?: string, ...}}
	#sample: #Sample & {
		message: {timestamp: 1767225600123, action: "BLOCK", httpRequest: {clientIp: "203.0.113.9", headers: [{name: "Host", value: "example.org"}]}}
		adds: {time: 1767225600123, activity_name: "BLOCK", src_endpoint: ip: "203.0.113.9", dst_endpoint: hostname: "example.org"}
	}
}
