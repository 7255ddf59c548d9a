package ready

import (
	"encoding/json"
	"list"
)

// Cisco ASA, and Firepower Threat Defense, which has the same messages and adds its own from 430001.
// Every event keeps its text as `message`, so the patterns take only what they map.
ocsf: cisco_asa: {
	format: *"lines" | string
	steps: [
		(_ocsfHeader & {"format": format}).steps,
		{let: {
			// The tag is the header's app, unless there is no header or a relay has named another.
			tag:  "parse_regex(syslog.app startsWith '%' ? syslog.app : $text, `\(tagPattern)`)"
			id:   "$tag.id"
			body: "$tag.body ?? $text"
		}},
		{switch: "\(json.Marshal(kindOf))[$id]", cases: {
			for name, kind in kinds {
				(name): [
					if kind.patterns != _|_ {let: m: "parse_grok($body, \(kind.patterns))"},
					if kind.patterns == _|_ {merge: "parse_kv($body, ', ', ': ')"},
					{ocsf: kind.class, otherwise: "base_event", map: {common, kind.map, if kind.patterns != _|_ {headerTime}}},
				]
			}
		}, else: [{ocsf: "base_event", map: {common, headerTime, activity_id: 0}}]},
	]
}

let tagPattern = #"%(?P<product>ASA|FTD|PIX|FWSM)-(?:[a-z]+-)?(?P<level>\d)-(?P<id>\d{6}):? *(?P<body>.+)?"#

let kindOf = {for name, kind in kinds for id in kind.ids {"\(id)": name}}

// A kind has the ids of its messages, the patterns that read them into $m, and its class and map.
let kinds = {
	connection: connectionMessages
	filter:     filterMessages
	url:        urlMessages
	login:      loginMessages
	vpn:        vpnMessages
	account:    accountMessages
	command:    commandMessages
	threat:     threatMessages
	ftdFlow:    ftdFlowMessages
	ftdThreat:  ftdThreatMessages
}

let headerTime = (_ocsfTime & {own: "syslog.timestamp"}).map

let common = {
	severity_id: "{'6': 1, '7': 1, '5': 1, '4': 2, '3': 3, '2': 4, '1': 5, '0': 6}[$tag.level] ?? 0"
	message:     "$text"
	device: {type_id: 9, hostname: "syslog.host"}
	metadata: {
		product: {name: "$tag.product ?? 'ASA'", vendor_name: value: "Cisco"}
		event_code:    "$id"
		log_level:     "$tag.level"
		original_time: "syslog.timestamp_text"
	}
}

// The parts of an endpoint, as in inside:10.0.0.5/443 (192.0.2.5/443)(LOCAL\kim).
// With `names` configured, a name stands for the address. The firewall's own end has the interface "NP Identity Ifc".
let parts = {
	for side in ["src", "dst"] {
		(side): {
			interface: #"(?<\#(side).interface>NP Identity Ifc|[^: /]+)"#
			host:      #"(?:%{IP:\#(side).ip}|(?<\#(side).name>[\w.-]+))"#
			port:      #"(?<\#(side).port>\w+(?:/A)?)"# // a number, a name, or N/A
			user:      #"(?: ?\([^\\()]*\\(?<\#(side).user>[^,)]+)[^)]*\))?(?:\([^)]*\))?"#
			mapped:    #"(?: \(%{IP:\#(side).mapped_ip}(?:/(?<\#(side).mapped_port>\d+))?\))?"#
			plain:     "\(host)(?:/\(port))?"
			full:      "\(interface): ?\(plain)\(mapped)\(user)"
		}
	}
}
let src = parts.src
let dst = parts.dst
let protocol = #"(?:protocol )?(?<protocol>[\w-]+)"#

let endpoints = {
	for side in ["src", "dst"] {
		"\(side)_endpoint": {
			ip:             "$m.\(side).ip"
			name:           "$m.\(side).name"
			port:           "$m.\(side).port"
			interface_name: "$m.\(side).interface"
		}
	}
}

let protocolInfo = {
	protocol_name: "$m.protocol matches `^\\d` ? null : lower($m.protocol)"
	protocol_num:  "{TCP: 6, tcp: 6, UDP: 17, udp: 17, ICMP: 1, icmp: 1, GRE: 47}[$m.protocol] ?? $m.protocol"
	direction_id:  "{inbound: 1, Inbound: 1, outbound: 2}[$m.direction] ?? 0"
}

let elapsed = #"(?<hours>\d+)h?:(?<minutes>\d+)m?:(?<seconds>\d+)s?"#
let milliseconds = "((int($m.hours) * 60 + int($m.minutes)) * 60 + int($m.seconds)) * 1000"

// The user who has logged in for a connection stands at the end of its messages.
let aaaUser = #"(?: \((?<user>[^()/]+)\))?"#

// A connection names its outer end first, whichever end began it. Only "Built" says which one did.
// https://cisco.com/c/en/us/support/docs/security/adaptive-security-appliance-asa-software/116149-qanda-ASA-00.html
let connectionMessages = {
	ids: [302013, 302014, 302015, 302016, 302020, 302021, 302017, 302018, 302035, 302036, 302303, 302304, 305009, 305010, 305011, 305012]
	patterns: #"""
		`^Teardown \#(protocol) (?:state-bypass )?connection (?<uid>\d+) (?:for|from) \#(src.full) to \#(dst.full) duration \#(elapsed) bytes (?<bytes>\d+)(?: (?<reason>[^(]*[^( ]))?\#(aaaUser)`,
		`^Built (?<direction>outbound) \#(protocol) connection (?<uid>\d+) for \#(dst.full) to \#(src.full)\#(aaaUser)`,
		`^Built (?:(?<direction>\w+bound) )?\#(protocol) (?:state-bypass )?connection (?<uid>\d+) (?:for|from) \#(src.full) to \#(dst.full)\#(aaaUser)`,
		`^Built (?<direction>outbound) (?<protocol>ICMP) connection for faddr \#(dst.host)/\d+\#(dst.user) gaddr %{IP:src.mapped_ip}/\d+ laddr \#(src.host)`,
		`^\w+ (?:(?<direction>inbound) )?(?<protocol>ICMP) connection for faddr \#(src.host)/\d+\#(src.user) gaddr %{IP:dst.mapped_ip}/\d+ laddr \#(dst.host)`,
		`^\w+ \w+ (?:\#(protocol) )?translation from \#(src.full) to [^: ]+:%{IP:src.mapped_ip}(?:/(?<src.mapped_port>\d+))?(?: duration \#(elapsed))?`
		"""#
	class:    "network_activity"
	map: {
		endpoints
		activity_id:                 "$body startsWith 'Built' ? 1 : $m.reason contains 'Reset' ? 3 : $m.reason == 'SYN Timeout' ? 4 : 2"
		action_id:                   1
		status_detail:               "$m.reason"
		is_src_dst_assignment_known: "$m.direction != null or $id startsWith '305'"
		duration:                    milliseconds
		src_endpoint: proxy_endpoint: {ip: "$m.src.mapped_ip", port: "$m.src.mapped_port"}
		dst_endpoint: proxy_endpoint: {ip: "$m.dst.mapped_ip", port: "$m.dst.mapped_port"}
		connection_info: {protocolInfo, uid: "$m.uid"}
		traffic: bytes: "$m.bytes"
		actor: user: name: "$m.src.user ?? $m.dst.user ?? $m.user"
	}
}

// Packets that an access list, or a check of the firewall's own, has passed or refused.
let filterMessages = {
	ids: [
		106023, 106100, 106015, 106001, 106006, 106007, 106010, 106011, 106012, 106014, 106016, 106017, 106020, 106021, 106022,
		106102, 106103, 313001, 313004, 313005, 313008, 418001, 420002, 434002, 710002, 710003, 710005, 710006,
	]
	patterns: #"""
		`(?:^Deny|denied:|error message:) (?:(?<direction>inbound) )?(?:\(No xlate\) )?\#(protocol) src \#(src.full) dst \#(dst.full)(?:.* by access-group "?(?<acl>[^" ]+))?`,
		`^access-list (?<acl>\S+) (?<verdict>[\w-]+) \#(protocol) (?:for user (?:'(?<src.user>[^']*)'|(?<src.user>[^' ]+)) )?\#(src.interface)/\#(src.host)\(\#(src.port)\)\#(src.user) -> \#(dst.interface)/\#(dst.host)\(\#(dst.port)\)\#(dst.user) hit-cnt (?<count>\d+)`,
		`^(?:Deny (?<direction>inbound)|(?<direction>Inbound)|Deny) \#(protocol) .*?from \(?\#(src.plain)\)? to \#(dst.plain)(?:.* on interface (?<src.interface>\S*[^ .]))?`,
		`^Denied \#(protocol) type=.*? from (?:laddr )?\#(src.host) on interface \#(src.interface)(?: to \#(dst.host))?`,
		`^\#(protocol) (?:access|request) (?<verdict>\w+) (?:by ACL )?from \#(src.plain) to \#(dst.full)`,
		`^\w+ requested to drop \#(protocol) packet from \#(src.full) to \#(dst.full)`
		"""#
	class:    "network_activity"

	// Three messages report either verdict. Of the others, the id tells it.
	let verdict = """
		($id in ['106100', '106102', '106103'] ? {permitted: 1, 'est-allowed': 1, denied: 2}[$m.verdict] ?? 0 : $id == '710002' ? 1 : 2)
		"""
	map: {
		endpoints
		activity_id:     "\(verdict) == 2 ? 5 : 6"
		action_id:       verdict
		disposition_id:  verdict
		count:           "$m.count"
		connection_info: protocolInfo
		firewall_rule: name: "$m.acl"
		actor: user: name: "$m.src.user"
	}
}

let urlMessages = {
	ids: [304001, 304002]
	patterns: #"""
		`^(?:(?<user>[^@ ]+)@)?%{IP:src}\S* Accessed (?:JAVA )?URL (?:[^@ :]+@)?%{IP:dst}: ?(?<url>.*)`,
		`^Access denied URL (?<url>\S+) SRC %{IP:src}\S* DEST %{IP:dst}`
		"""#
	class: "http_activity"
	map: {
		activity_id:    0
		action_id:      "$id == '304001' ? 1 : 2"
		disposition_id: "$id == '304001' ? 1 : 2"
		src_endpoint: ip: "$m.src"
		dst_endpoint: ip: "$m.dst"
		http_request: url: {url_string: "$m.url", hostname: "parse_url($m.url).host", path: "parse_url($m.url).path"}
		actor: user: name: "$m.user"
	}
}

// How messages about a remote user begin. Some versions leave out the angle brackets.
let remoteUser = #"^Group <?(?<group>.*?)>? User <?(?<user>.*?)>? IP <?%{IP:src.ip}>? "#

let loginMessages = {
	ids: [109005, 109006, 113004, 113005, 113012, 113015, 605004, 605005, 611101, 611102, 611103, 716038, 716039]
	patterns: #"""
		`^AAA user (?<step>\w+) \w+ ?: (?:reason = (?<reason>.*?) ?: )?(?:server = +%{IP:dst.ip}|local database) ?[:,] [uU]ser = (?:(?<user>.*[^ ])? *: user IP =(?: %{IP:src.ip})?|(?<user>.*[^ :])?)`,
		`^Login \w+ from (?:\#(src.plain)) to \#(dst.interface):\#(dst.host)/(?<service>\w+) for user "?(?<user>[^"]*)`,
		`^User (?:authentication \w+|logged out): (?:IP address: %{IP:src.ip}, )?Uname: (?<user>.*)`,
		`^Authentication \w+ for user '?(?<user>.*?)'? from \#(src.plain) to \#(dst.plain)`,
		`\#(remoteUser)Authentication: \w+, Session Type: (?<service>\w+)`,
		`^Authentication: \w+, group = <?(?<group>.*?)>? user = <?(?<user>.*?)>? IP = <?%{IP:src.ip}>? ?, Session Type: (?<service>\w+)`
		"""#
	class:    "authentication"
	map: {
		activity_id:   "$id == '611103' ? 2 : $m.step in ['authorization', 'accounting'] ? 99 : $m == null and $id == '113004' ? 0 : 1"
		activity_name: "{authorization: 'Authorization', accounting: 'Accounting'}[$m.step]"
		status_id:     "$id in ['109006', '113005', '113015', '605004', '611102', '716039'] ? 2 : 1"
		status_detail: "$m.reason"
		// Asterisks stand for a name that the firewall hides.
		user: {(_ocsfLogonUser & {who: "($m.user == '*****' ? null : $m.user)"}).map, groups: name: "$m.group"}
		src_endpoint: {ip: "$m.src.ip", name: "$m.src.name", port: "$m.src.port"}
		dst_endpoint: endpoints.dst_endpoint
		service: name: "$m.service ?? 'AAA'"
	}
}

let vpnMessages = {
	ids: [113019, 113039, 602303, 602304, 716001, 716002, 722022, 722023, 722051, 750006, 750007]
	patterns: #"""
		`^Group = (?<group>[^,]*), Username = (?<user>[^,]*), IP = \#(src.host), Session disconnected. Session Type: (?<type>[^,]*), Duration: (?:(?<days>\d+)d )?\#(elapsed), Bytes xmt: (?<sent>\d+), Bytes rcv: (?<received>\d+), Reason: (?<reason>.*)`,
		`\#(remoteUser)(?:(?:IPv4 )?Address <%{IP:assigned}>|WebVPN session terminated: (?<reason>[^.]*))?`,
		`^(?<type>IPSEC): .* between %{IP:dst.ip} and %{IP:src.ip} \(user= ?(?<user>[^)]*)\)`,
		`^Local: ?%{IP:dst.ip}:\d+ Remote: ?%{IP:src.ip}:\d+ Username: ?(?<user>.*?) (?:(?<type>IKEv2) )?SA \w+\. Reason: (?<reason>.*)`
		"""#
	class:    "tunnel_activity"
	map: {
		activity_id:   "$id in ['113019', '602304', '716002', '722023', '750007'] ? 2 : 1"
		protocol_name: "$m.type"
		status_detail: "$m.reason"
		duration:      "int($m.days ?? 0) * 86400000 + \(milliseconds)"
		user: {name: "$m.user", groups: name: "$m.group"}
		src_endpoint: {ip: "$m.src.ip", name: "$m.src.name"}
		dst_endpoint: ip: "$m.dst.ip"
		tunnel_interface: {type_id: 4, ip: "$m.assigned"}
		traffic: {bytes_in: "$m.sent", bytes_out: "$m.received"} // the firewall counts them, and it is the destination
	}
}

let accountMessages = {
	ids: [113006, 113007, 502101, 502102]
	patterns: #"`Uname: (?<user>.+?)(?: Priv:|\s*$)`, `^User '?(?<user>[^']+?)'? (?:un)?locked`"#
	class:    "account_change"
	map: {
		activity_id: "{'502101': 1, '502102': 6, '113006': 9, '113007': 12}[$id]"
		user: name: "$m.user"
	}
}

// 111009 is a command that changes nothing.
let commandMessages = {
	ids: [111008, 111009, 111010]
	patterns: #"""
		`^User '?(?<user>[^']+?)'? executed (?:the '?(?<command>.*?)'? command\.?$|cmd: ?(?<command>.*))`,
		`^User '?(?<user>[^']+?)'?, running '?(?<client>[^']*)'? from IP (?<ip>[^,]*), executed '?(?<command>.*?)'?$`
		"""#
	class: "entity_management"
	map: {
		activity_id:   "$id == '111009' ? 2 : 99"
		activity_name: "$id == '111009' ? null : 'Execute'"
		actor: {user: name: "$m.user", app_name: "$m.client"}
		src_endpoint: ip: "$m.ip"
		entity: {name: "$m.command", type: value: "Command"}
	}
}

// Threat detection, the Botnet Traffic Filter, and the signatures of `ip audit`.
let threatMessages = {
	ids: [733100, 733101, 733102, 338001, 338002, 338003, 338004, 338005, 338006, 338007, 338008, 338201, 338202, 338203, 338204, for id in list.Range(400000, 400051, 1) {id}]
	patterns: #"""
		`^(?<title>Dynamic [fF]ilter (?<verdict>\w+) \w+) \#(protocol) traffic from \#(src.full) to \#(dst.full)`,
		`^I[DP]S: ?\d+ (?<title>.*?) from \#(src.host) to \#(dst.host)`,
		`^(?<title>.*? exceeded)`
		"""#
	class:    "detection_finding"
	map: {
		activity_id: 1
		is_alert:    true
		action_id:   "{dropped: 2, monitored: 3}[$m.verdict] ?? 0"
		// The firewall gives a finding no id.
		finding_info: {uid: "md5((syslog.timestamp ?? '') + $body)", title: "$m.title ?? $body", analytic: {type_id: 1, uid: "$id"}}
		evidences: endpoints
	}
}

// FTD's security events are lists of "Name: value".
let ftd = {
	(_ocsfTime & {own: "syslog.timestamp ?? parse_time(FirstPacketSecond)"}).map
	device: uid: "DeviceUUID"
	actor: user: name: "User in ['No Authentication Required', 'Not Found', 'Unknown'] ? null : User"
	firewall_rule: name: "AccessControlRuleName"
	policy: name:        "ACPolicy"
}

let ftdEndpoints = {
	src_endpoint: {ip: "SrcIP", port: "SrcPort", interface_name: "IngressInterface", zone: "IngressZone"}
	dst_endpoint: {ip: "DstIP", port: "DstPort", interface_name: "EgressInterface", zone: "EgressZone"}
	connection_info: {direction_id: 0, uid: "ConnectionID", protocol_name: "Protocol"}
}

let ftdFlowMessages = {
	ids: [430002, 430003]
	class: "network_activity"
	let isBlocked = "AccessControlRuleAction startsWith 'Block'"
	let verdict = "\(isBlocked) ? 2 : AccessControlRuleAction in ['Allow', 'Trust', 'Fastpath', 'Monitor'] ? 1 : 0"
	map: {
		ftd
		ftdEndpoints
		activity_id:    "\(isBlocked) ? 5 : $id == '430002' ? 1 : 2"
		action_id:      verdict
		disposition_id: verdict
		app_name:       "WebApplication ?? ApplicationProtocol"
		duration:       "int(ConnectionDuration) * 1000"
		url: {url_string: "URL", categories: "URLCategory"}
		traffic: {bytes_out: "InitiatorBytes", bytes_in: "ResponderBytes", packets_out: "InitiatorPackets", packets_in: "ResponderPackets"}
	}
}

let ftdThreatMessages = {
	ids: [430001, 430004, 430005]
	class: "detection_finding"
	map: {
		ftd
		activity_id: 1
		is_alert:    "$id != '430004'"
		action_id: """
			InlineResult in ['Blocked', 'Block', 'Dropped'] or FileAction contains 'Block' ? 2
			: InlineResult in ['Alert', 'Pass'] or InlineResult startsWith 'Would' or FileAction in ['Detect', 'Malware Cloud Lookup'] ? 3 : 0
			"""
		finding_info: {
			uid:   "md5((syslog.timestamp ?? '') + $body)"
			title: "Message ?? ThreatName ?? FileAction"
			types: "Classification"
			analytic: {type_id: 1, uid: "SID"}
		}
		evidences: {
			ftdEndpoints
			url: url_string: "URI"
			file: {type_id: 1, name: "FileName", size: "FileSize", hashes: {algorithm_id: 3, value: "FileSHA256"}}
		}
	}
}
