package ready

// AWS VPC flow logs, in the default format or in a custom one with its header line.
// With `format: "cloudwatch"` it takes the default format from a subscription to CloudWatch Logs.
// https://docs.aws.amazon.com/vpc/latest/userguide/flow-log-records.html
ocsf: aws_vpc_flow: {
	format: *"vpc_flow_lenient" | string
	steps: [
		{if: "message matches '^2( [A-Za-z0-9./:_-]+){13}$'", then: [
			{merge: "parse_csv(message, ' ', \(defaultColumns))"},
			{drop: ["message"]},
		]},
		{let: {
			start:   "(int(start) * 1000) ?? null"
			end:     "(int(end) * 1000) ?? null"
			ingress: "flow_direction == 'ingress'"
			egress:  "flow_direction == 'egress'"
		}},

		// These rows report an interval without traffic, or one whose records AWS has skipped.
		{if: "log_status in ['NODATA', 'SKIPDATA']", then: [
			{ocsf: "base_event", map: {interval, activity_id: 0}},
		], else: [
			{ocsf: "network_activity", otherwise: "base_event", map: {interval, flow}},
		]},
	]
}

let defaultColumns = """
	['version', 'account_id', 'interface_id', 'srcaddr', 'dstaddr', 'srcport', 'dstport', 'protocol',
	 'packets', 'bytes', 'start', 'end', 'action', 'log_status']
	"""

let interval = {
	(_ocsfTime & {own: "$start ?? $end", envelope: "timestamp"}).map
	start_time:  "$start"
	end_time:    "$end"
	severity_id: 1
	status_code: "log_status"
	metadata: {
		product: {name: value: "Amazon VPC", vendor_name: value: "AWS", feature: name: value: "Flow Logs"}
		log_version:   "version"
		original_time: "start"
	}
	cloud: {provider: value: "AWS", account: uid: "account_id", region: "region", zone: "az_id"}
}

// A row counts the packets of one direction, so its source need not be the side that opened the connection.
let flow = {
	activity_id:    "action == 'REJECT' ? 5 : 6"
	action_id:      "{ACCEPT: 1, REJECT: 2}[action]"
	disposition_id: "{ACCEPT: 1, REJECT: 2}[action]"
	status_detail:  "reject_reason"
	src_endpoint: (endpoint & {side: "src", hasInterface: "$egress"}).map
	dst_endpoint: (endpoint & {side: "dst", hasInterface: "$ingress"}).map
	is_src_dst_assignment_known: false
	connection_info: {
		direction_id:    "$ingress ? 1 : $egress ? 2 : 0"
		protocol_num:    "protocol"
		protocol_name:   "{1: 'icmp', 6: 'tcp', 17: 'udp', 47: 'gre', 50: 'esp', 58: 'ipv6-icmp', 132: 'sctp'}[protocol]"
		protocol_ver_id: "{IPv4: 4, IPv6: 6}[type]"
		tcp_flags:       "tcp_flags"
		boundary_id:     "{1: 4, 2: 5, 3: 6, 4: 7, 5: 8, 6: 9, 7: 10, 8: 11}[traffic_path]"
	}
	traffic: {bytes: "bytes", packets: "packets"}
}

let endpoint = {
	side: "src" | "dst"
	// Whether the network interface that logged the row is this side's. Only flow_direction can tell.
	hasInterface: string
	map: {
		// Behind a NAT gateway or a pod's node, the packet's own address differs from the interface's.
		ip:               "pkt_\(side)addr ?? \(side)addr"
		intermediate_ips: "pkt_\(side)addr != null and pkt_\(side)addr != \(side)addr ? \(side)addr : null"
		port:             "\(side)port"
		svc_name:         "pkt_\(side)_aws_service"
		interface_uid:    "\(hasInterface) ? interface_id : null"
		instance_uid:     "\(hasInterface) ? instance_id : null"
		subnet_uid:       "\(hasInterface) ? subnet_id : null"
		vpc_uid:          "\(hasInterface) ? vpc_id : null"
	}
}
