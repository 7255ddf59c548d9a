package ready

// FortiOS 5.2 and later, in its default or its CSV syslog format.
ocsf: fortigate: {
	format: *"lines" | string
	steps: [
		(_ocsfHeader & {"format": format}).steps,
		{if: #"$text matches `^\w+=[^ ,]*,\w+=`"#, then: read.withCommas, else: read.withSpaces},

		{switch: "type == 'event' ? \(eventKind) : \(sessionKind)", cases: {
			traffic: [{ocsf: "network_activity", otherwise: "base_event", map: trafficLog}]
			inspection: [{ocsf: "network_activity", otherwise: "base_event", map: inspectionLog}]
			web: [{ocsf: "http_activity", otherwise: "base_event", map: webLog}]
			dns: [{ocsf: "dns_activity", otherwise: "base_event", map: dnsLog}]
			threat: [{ocsf: "detection_finding", otherwise: "base_event", map: threatLog}]
			login: [{ocsf: "authentication", otherwise: "base_event", map: loginLog}]
			tunnel: [{ocsf: "tunnel_activity", otherwise: "base_event", map: tunnelLog}]
			change: [{ocsf: "entity_management", otherwise: "base_event", map: changeLog}]
			dhcp: [{ocsf: "dhcp_activity", otherwise: "base_event", map: dhcpLog}]
		}, else: [{ocsf: "base_event", map: otherLog}]},
	]
}

// parse_kv leaves out words that are not pairs, so a record that has one keeps its text in `raw_data`.
let read = {
	withSpaces: [{merge: "parse_kv($text)"}, (keepUnlessPairs & {separator: " "}).step]
	withCommas: [{merge: "parse_kv($text, ',')"}, (keepUnlessPairs & {separator: ","}).step]
}
let keepUnlessPairs = {
	separator: string
	let pair = #"[\w.-]+=(?:"[^"\\]*(?:\\.[^"\\]*)*"|[^"\#(separator)]*)"#
	step: {if: "not (trim($text) matches `^\(pair)(?:\(separator)+\(pair))*$`)", then: [{set: raw_data: "$text"}]}
}

let sessionKind = """
	type == 'traffic' ? 'traffic' : {
		webfilter: 'web', dns: 'dns', 'dns-query': 'dns', 'dns-response': 'dns',
		ips: 'threat', anomaly: 'threat', virus: 'threat', dlp: 'threat', waf: 'threat',
		'app-ctrl': 'inspection', ssl: 'inspection', ssh: 'inspection', voip: 'inspection',
		cifs: 'inspection', 'file-filter': 'inspection', emailfilter: 'inspection'
	}[subtype]
	"""

let eventKind = """
	(cfgpath != null ? 'change' : dhcp_msg != null ? 'dhcp' : {
		login: 'login', logout: 'login', authentication: 'login', 'ssl-login-fail': 'login',
		'auth-logon': 'login', 'auth-logout': 'login', 'FSSO-logon': 'login', 'FSSO-logoff': 'login',
		'tunnel-up': 'tunnel', 'tunnel-down': 'tunnel', 'tunnel-stats': 'tunnel'
	}[action])
	"""

// eventtime counts seconds up to FortiOS 6.0, and nanoseconds since.
let ownTime = """
	(len(eventtime) == 19 ? from_epoch(int(eventtime), 'ns') : len(eventtime) == 10 ? from_epoch(int(eventtime), 's') : null)
	?? parse_time(date + ' ' + time + (tz ?? \(_ocsfHeaderOffset)), '%F %T%z') ?? parse_time(date + ' ' + time)
	"""

let common = {
	(_ocsfTime & {own: ownTime, envelope: "syslog.timestamp"}).map
	severity_id: *"\(levels)[level] ?? 0" | string
	message:     "msg ?? logdesc"
	raw_data:    "raw_data"
	device: {type_id: 9, hostname: "devname ?? syslog.host", uid: "devid"}
	metadata: {
		product: {name: value: "FortiGate", vendor_name: value: "Fortinet"}
		log_name:      "type"
		log_level:     "level"
		event_code:    "logid ?? log_id"
		original_time: "eventtime"
		tenant_uid:    "vd"
	}
}

let levels = "{debug: 1, information: 1, notice: 1, warning: 2, error: 3, critical: 4, alert: 5, emergency: 6}"

let knownUser = {name: "(user == 'N/A' ? null : user)", groups: name: "group == 'N/A' ? null : group"}

let endpoints = {
	src_endpoint: {
		ip:             "srcip"
		port:           "srcport"
		name:           "srcname"
		mac:            "srcmac"
		interface_name: "srcintf"
		proxy_endpoint: {ip: "transip", port: "transport"}
	}
	dst_endpoint: {
		ip:             "dstip"
		port:           "dstport"
		hostname:       "hostname"
		mac:            "dstmac"
		interface_name: "dstintf"
		svc_name:       "service"
		proxy_endpoint: {ip: "tranip", port: "tranport"}
	}
	connection_info: {
		uid:           "sessionid"
		protocol_num:  "proto"
		protocol_name: "{'6': 'tcp', '17': 'udp', '1': 'icmp', '58': 'ipv6-icmp'}[proto]"
		direction_id: """
			srcintfrole == 'wan' ? 1 : dstintfrole == 'wan' ? 2
			: srcintfrole in ['lan', 'dmz'] and dstintfrole in ['lan', 'dmz'] ? 3 : 0
			"""
	}
}

let policy = {
	actor: user: knownUser
	firewall_rule: {uid: "policyid", name: "policyname", type: "policytype"}
}

// What a security profile did.
let verdict = {
	action_id: """
		action in ['pass', 'passthrough', 'permit', 'allow', 'exempt'] ? 1
		: action in ['block', 'blocked', 'dropped', 'drop_session', 'clear_session', 'reset', 'redirect', 'reject'] ? 2
		: action in ['detected', 'monitored', 'log-only', 'analytics'] ? 3 : action == null ? null : 0
		"""
	disposition_id: """
		{
			pass: 1, passthrough: 1, permit: 1, allow: 1, exempt: 1, block: 2, blocked: 2, redirect: 2, reject: 25,
			dropped: 6, drop_session: 6, clear_session: 6, reset: 21, detected: 15, monitored: 17, 'log-only': 17
		}[action]
		"""
}

// A session that has started, or has ended in any way, was allowed. Older versions call the action `status`.
let sessionVerdict = """
	(action ?? status) == 'deny' or utmaction == 'block' ? 2
	: (action ?? status) in ['accept', 'start', 'close', 'timeout', 'client-rst', 'server-rst', 'ip-conn', 'dns'] ? 1 : 0
	"""

let trafficLog = {
	common
	endpoints
	policy
	activity_id:    "{start: 1, close: 2, timeout: 2, 'client-rst': 3, 'server-rst': 3, 'ip-conn': 4, dns: 4, deny: 5}[action ?? status] ?? 6"
	action_id:      sessionVerdict
	disposition_id: sessionVerdict
	status_detail:  "action"
	app_name:       "app"
	duration:       "int(duration) * 1000"
	// A long session is logged every two minutes. Its deltas, unlike its totals, can be summed.
	traffic: {
		bytes_out:   "sentdelta ?? sentbyte"
		bytes_in:    "rcvddelta ?? rcvdbyte"
		packets_out: "sentdelta == null ? sentpkt : sentpktdelta"
		packets_in:  "rcvddelta == null ? rcvdpkt : rcvdpktdelta"
	}
	cumulative_traffic: {
		bytes_out:   "sentdelta == null ? null : sentbyte"
		bytes_in:    "rcvddelta == null ? null : rcvdbyte"
		packets_out: "sentdelta == null ? null : sentpkt"
		packets_in:  "rcvddelta == null ? null : rcvdpkt"
	}
}

let inspectionLog = {
	common
	endpoints
	policy
	verdict
	activity_id: 6
	app_name:    "app"
	url:         address
}

// url is a path in some logs, and a whole address in others.
let address = {
	hostname:   "hostname"
	path:       "url startsWith '/' ? url : null"
	url_string: "url startsWith '/' ? null : url"
	categories: "catdesc"
}

let webLog = {
	common
	endpoints
	policy
	verdict
	activity_id: "\(_ocsfProtocols.httpActivities)[httpmethod] ?? 0"
	http_request: {url: address, http_method: "httpmethod", user_agent: "agent", referrer: "referralurl"}
	traffic: {bytes_out: "sentbyte", bytes_in: "rcvdbyte"}
}

let dnsLog = {
	common
	endpoints
	policy
	verdict
	activity_id: "{'dns-query': 1, 'dns-response': 2}[eventtype ?? subtype] ?? 0"
	query: {hostname: "qname", type: "qtype", class: "qclass", packet_uid: "xid"}
	answers:  "map(split(ipaddr, ', '), ({rdata: #}))"
	rcode_id: "rcode"
}

let threatLog = {
	common
	policy
	verdict
	activity_id: 1
	is_alert:    true
	severity_id: "{info: 1, low: 2, medium: 3, high: 4, critical: 5}[severity ?? crlevel] ?? \(levels)[level] ?? 0"
	count:       "count"
	finding_info: {
		uid:     "incidentserialno ?? sessionid ?? logid"
		title:   "attack ?? virus ?? msg ?? subtype"
		types:   "subtype"
		src_url: "ref"
		analytic: {type_id: 1, uid: "attackid ?? virusid", name: "attack ?? virus"}
	}
	malware: {name: "virus", uid: "virusid", classification_ids: "[0]"}
	evidences: {
		endpoints
		url: address
		http_request: {http_method: "httpmethod", user_agent: "agent"}
		file: {type_id: 1, name: "filename", size: "filesize", hashes: {algorithm_id: 3, value: "analyticscksum"}}
	}
}

let loginLog = {
	common
	activity_id: "action in ['logout', 'auth-logout', 'FSSO-logoff'] ? 2 : 1"
	status_id: """
		action == 'ssl-login-fail' or status in ['failed', 'failure'] ? 2
		: status in ['success', 'logon', 'logout'] or (status == null and action in ['auth-logon', 'auth-logout', 'FSSO-logon', 'FSSO-logoff']) ? 1 : 0
		"""
	status_detail: "reason in ['none', 'N/A'] ? null : reason"
	user: {(_ocsfLogonUser & {who: knownUser.name}).map, groups: knownUser.groups}
	src_endpoint: ip: "srcip ?? remip ?? \(addressOfUI)"
	dst_endpoint: {ip: "dstip", hostname: "subtype == 'user' ? null : devname"}
	service: name: "method ?? tunneltype ?? subtype"
	duration: "int(duration) * 1000"
}

// ui is like GUI(192.0.2.1).
let addressOfUI = #"parse_regex(ui, `\((?P<ip>[^)]+)\)`).ip"#

let tunnelLog = {
	common
	activity_id:   "{'tunnel-up': 1, 'tunnel-down': 2}[action] ?? 99"
	activity_name: "action == 'tunnel-stats' ? 'Statistics' : null"
	protocol_name: "tunneltype"
	status_detail: "reason == 'N/A' ? null : reason"
	user: {name: "xauthuser != null and xauthuser != 'N/A' ? xauthuser : \(knownUser.name)", groups: knownUser.groups}
	src_endpoint: {ip: "remip", port: "remport"}
	dst_endpoint: {ip: "locip", port: "locport"}
	tunnel_interface: {type_id: 4, name: "vpntunnel", ip: "tunnelip"}
	session: uid: "tunnelid"
	cumulative_traffic: {bytes_in: "sentbyte", bytes_out: "rcvdbyte"} // the firewall counts them, and it is the destination
	duration: "int(duration) * 1000"
}

let changeLog = {
	common
	activity_id: "{Add: 1, Clone: 1, Edit: 3, Rename: 3, Delete: 4, Purge: 4, Move: 5}[action] ?? 0"
	actor: user:      knownUser
	src_endpoint: ip: addressOfUI
	entity: {name: "cfgobj ?? cfgpath", type: "cfgpath", uid: "uuid", data: "cfgattr"}
}

let dhcpLog = {
	common
	activity_id: "{Discover: 1, Offer: 2, Request: 3, Decline: 4, Ack: 5, Nak: 6, Release: 7, Inform: 8}[dhcp_msg] ?? 0"
	src_endpoint: {ip: "ip", mac: "mac", hostname: "hostname == 'N/A' ? null : hostname", interface_name: "interface"}
	lease_dur: "lease"
}

let otherLog = {
	common
	activity_id: 0
	actor: user: knownUser
}
