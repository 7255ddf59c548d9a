package ready

// Suricata's EVE JSON. With `format: "syslog"` it takes EVE's output to syslog.
// https://docs.suricata.io/en/latest/output/eve/eve-json-format.html
ocsf: suricata: {
	format: *"suricata" | string
	steps: [
		if format == "syslog" {(_ocsfKeepHeader & {line: "$raw", text: "message", to: "header"}).steps},
		_ocsfUnwrapMessage,
		{switch: "event_type in \(otherProtocols) ? 'other protocol' : event_type", cases: {
			alert: [{ocsf: "detection_finding", otherwise: "base_event", map: {record, alerted}}]
			flow: [{ocsf: "network_activity", otherwise: "base_event", map: {record, connection, flowEnded}}]
			netflow: [{ocsf: "network_activity", otherwise: "base_event", map: {record, connection, oneDirection}}]
			drop: [{ocsf: "network_activity", otherwise: "base_event", map: {record, connection, dropped}}]
			anomaly: [{ocsf: "network_activity", otherwise: "base_event", map: {record, connection, anomalous}}]
			tls: [{ocsf: "network_activity", otherwise: "base_event", map: {record, connection, handshake}}]
			ssh: [{ocsf: "ssh_activity", otherwise: "base_event", map: {record, connection, sshBanners}}]
			ftp: [{ocsf: "ftp_activity", otherwise: "base_event", map: {record, connection, ftpCommand}}]
			smb: [{ocsf: "smb_activity", otherwise: "base_event", map: {record, connection, smbCommand}}]
			rdp: [{ocsf: "rdp_activity", otherwise: "base_event", map: {record, connection, rdpMessage}}]
			dhcp: [{ocsf: "dhcp_activity", otherwise: "base_event", map: {record, connection, dhcpMessage}}]
			"other protocol": [otherProtocol]
			http: [
				{let: target: "parse_regex(http.url, \(_ocsfProtocols.pathAndQuery)) ?? null"},
				{ocsf: "http_activity", otherwise: "base_event", map: {record, connection, httpExchange}},
			]
			dns: [
				{let: {response: "dns.type in ['answer', 'response']", from_server: "$response and src_port == 53 and dest_port != 53"}},
				{ocsf: "dns_activity", otherwise: "base_event", map: {record, fromClient, dnsMessage}},
			]
			fileinfo: [
				// The source is the file's sender. Before `direction` was logged, only HTTP's method said which side that is.
				{let: from_server: "direction == 'to_client' or (direction == null and http.http_method == 'GET')"},
				{ocsf: "file_hosting", otherwise: "base_event", map: {record, fromClient, fileSeen}},
			]
			smtp: [{
				if: "string([smtp.mail_from, smtp.rcpt_to]) matches \(_ocsfProtocols.mailAddress)"
				then: [{ocsf: "email_activity", otherwise: "base_event", map: {record, endpoints, mail}}]
				else: [otherProtocol]
			}]
			krb5: [{
				if: "krb5.cname != null and krb5.cname != '<empty>'"
				then: [{ocsf: "authentication", otherwise: "base_event", map: {record, endpoints, ticket}}]
				else: [otherProtocol]
			}]
		}, else: [{ocsf: "base_event", map: {record, informational, activity_id: 0}}]},
	]
}

// Protocols for which OCSF has no class.
let otherProtocols = """
	['bittorrent_dht', 'dcerpc', 'dnp3', 'enip', 'ftp_data', 'ike', 'ldap', 'mdns', 'modbus', 'mqtt', 'nfs',
	 'pgsql', 'pop3', 'quic', 'rfb', 'sip', 'snmp', 'tftp', 'websocket']
	"""

let otherProtocol = {ocsf: "network_activity", otherwise: "base_event", map: {record, connection, activity_id: 6, app_protocol_name: "event_type"}}

let record = {
	(_ocsfTime & {own: "to_epoch(timestamp, 'ms')"}).map
	metadata: {
		product: {name: value: "Suricata", vendor_name: value: "OISF"}
		log_name:        "event_type"
		correlation_uid: "flow_id"
		original_time:   "timestamp"
		reporter: name: "host"
	}
}

let informational = {severity_id: 1}

let addresses = {
	src_endpoint: {ip: "src_ip", port: "src_port"}
	dst_endpoint: {ip: "dest_ip", port: "dest_port"}
}

let transport = {
	connection_info: {direction_id: 0, protocol_name: "lower(proto)", community_uid: "community_id"}
}

let endpoints = {informational, addresses}

let connection = {endpoints, transport}

// For records of a packet that may be the server's. OCSF's source is the side that opened the connection.
let fromClient = {
	informational
	transport
	src_endpoint: {ip: "$from_server ? dest_ip : src_ip", port: "$from_server ? dest_port : src_port"}
	dst_endpoint: {ip: "$from_server ? src_ip : dest_ip", port: "$from_server ? src_port : dest_port"}
}

// A rule's severity runs from 1, the highest, down. `allowed` says only that this rule did not block the packet.
let alerted = {
	activity_id:    1
	status_id:      1
	is_alert:       true
	severity_id:    "{1: 4, 2: 3, 3: 2}[alert.severity] ?? ((int(alert.severity) ?? 0) > 3 ? 1 : 0)"
	action_id:      "alert.action == 'blocked' or verdict.action in ['drop', 'reject'] ? 2 : alert.action == 'allowed' ? 3 : 0"
	disposition_id: "alert.action == 'blocked' or verdict.action in ['drop', 'reject'] ? 2 : 19"
	message:        "alert.signature"
	finding_info: {
		uid:   "join([timestamp, flow_id ?? 0, alert.gid ?? 1, alert.signature_id], '/')"
		title: "alert.signature"
		types: "alert.category"
		analytic: {type_id: 1, uid: "alert.signature_id", version: "alert.rev", name: "alert.signature"}
	}
	evidences: {
		addresses
		transport
		query: hostname: "dns.queries[0].rrname ?? dns.query[0].rrname"
		tls: {version: "tls.version", sni: "tls.sni"}
		http_request: {http_method: "http.http_method", user_agent: "http.http_user_agent", url: {hostname: "http.hostname", path: "http.url"}}
		http_response: code: "http.status"
	}
}

let flowEnded = {
	activity_id:       "tcp.rst == true ? 3 : flow.state == 'closed' ? 2 : 6"
	start_time:        "flow.start"
	end_time:          "flow.end"
	app_protocol_name: "app_proto == 'failed' ? null : app_proto"
	status_code:       "flow.state"
	status_detail:     "flow.reason"
	action_id:         "{pass: 1, accept: 1, drop: 2}[flow.action]"
	traffic: {
		bytes_out:   "flow.bytes_toserver"
		bytes_in:    "flow.bytes_toclient"
		bytes:       "flow.bytes_toserver + flow.bytes_toclient"
		packets_out: "flow.pkts_toserver"
		packets_in:  "flow.pkts_toclient"
		packets:     "flow.pkts_toserver + flow.pkts_toclient"
	}
}

let oneDirection = {
	activity_id:       6
	start_time:        "netflow.start"
	end_time:          "netflow.end"
	app_protocol_name: "app_proto == 'failed' ? null : app_proto"
	traffic: {bytes: "netflow.bytes", packets: "netflow.pkts"}
	is_src_dst_assignment_known: false
}

let dropped = {
	activity_id:    5
	action_id:      2
	disposition_id: 6
	status_detail:  "drop.reason"
	firewall_rule: {uid: "alert.signature_id", name: "alert.signature"}
}

let anomalous = {
	activity_id: 99
	activity_name: value: "Anomaly"
	message:           "anomaly.event"
	app_protocol_name: "anomaly.app_proto"
}

let handshake = {
	activity_id: 6
	app_protocol_name: value: "tls"
	dst_endpoint: hostname:   "tls.sni"
	tls: {
		version: "tls.version"
		sni:     "tls.sni"
		ja3_hash: {algorithm_id: 1, value: "tls.ja3.hash"}
		ja3s_hash: {algorithm_id: 1, value: "tls.ja3s.hash"}
		certificate: {
			subject:       "tls.subject"
			issuer:        "tls.issuerdn"
			serial_number: "tls.serial"
			// These are in UTC, though older versions do not say so.
			created_time:    "parse_time(tls.notbefore, '%FT%T', 'UTC') ?? tls.notbefore"
			expiration_time: "parse_time(tls.notafter, '%FT%T', 'UTC') ?? tls.notafter"
			fingerprints: {algorithm_id: 2, value: "replace(tls.fingerprint, ':', '')"}
		}
	}
	ja4_fingerprint_list: {type_id: 1, value: "tls.ja4"}
}

let httpExchange = {
	activity_id:   "\(_ocsfProtocols.httpActivities)[http.http_method] ?? (http.http_method == null ? 0 : 99)"
	activity_name: "http.http_method"
	status_id:     "int(http.status) >= 400 ? 2 : int(http.status) >= 100 ? 1 : null"
	http_request: {
		http_method: "http.http_method"
		version:     "http.protocol"
		user_agent:  "http.http_user_agent"
		referrer:    "http.http_refer"
		url: {hostname: "http.hostname", port: "http.http_port", path: "$target == null ? http.url : $target.path", query_string: "$target.query"}
	}
	http_response: {code: "http.status", content_type: "http.http_content_type", body_length: "http.length"}
}

// Version 3 of the record lists its queries. Version 1 has one record for each answer.
let dnsMessage = {
	activity_id: "$response ? 2 : dns.type in ['query', 'request'] ? 1 : 0"
	query: {hostname: "dns.rrname ?? dns.queries[0].rrname", type: "dns.rrtype ?? dns.queries[0].rrtype", packet_uid: "dns.id"}
	rcode_id: "$response and dns.rcode != null ? (\(_ocsfProtocols.dnsCodes)[dns.rcode] ?? 99) : null"
	rcode:    "$response and \(_ocsfProtocols.dnsCodes)[dns.rcode] == null ? dns.rcode : null"
	answers:  "map(dns.rdata != null ? [dns] : dns.answers, ({rdata: #.rdata ?? string(#.soa ?? #.srv ?? #.sshfp), type: #.rrtype, ttl: #.ttl}))"
}

let fileSeen = {
	activity_id: "$from_server ? 2 : direction == 'to_server' or http.http_method in ['POST', 'PUT'] or app_proto == 'smtp' ? 1 : 0"
	actor: session: uid: "flow_id"
	file: {
		type_id: 1
		name:    #"parse_regex(fileinfo.filename, `(?P<name>[^/\\]+)$`).name ?? fileinfo.filename"#
		path:    "fileinfo.filename"
		size:    "fileinfo.size"
		desc:    "fileinfo.magic"
		hashes: (_ocsfHashes & {md5: "fileinfo.md5", sha1: "fileinfo.sha1", sha256: "fileinfo.sha256"}).list
	}
	http_request: {http_method: "http.http_method", user_agent: "http.http_user_agent", url: {hostname: "http.hostname", path: "http.url"}}
}

let sshBanners = {
	activity_id:  1
	protocol_ver: "ssh.client.proto_version ?? ssh.server.proto_version"
	client_hassh: {algorithm: "ssh.client.hassh.string", fingerprint: {algorithm_id: 1, value: "ssh.client.hassh.hash"}}
	server_hassh: {algorithm: "ssh.server.hassh.string", fingerprint: {algorithm_id: 1, value: "ssh.server.hassh.hash"}}
}

let ftpCommand = {
	activity_id:       "\(_ocsfProtocols.ftpActivities)[ftp.command] ?? (ftp.command == null ? 0 : 99)"
	activity_name:     "ftp.command"
	command:           "ftp.command"
	name:              "\(_ocsfProtocols.ftpActivities)[ftp.command] != null ? ftp.command_data : null"
	codes:             "map(ftp.completion_code, int(#))"
	command_responses: "ftp.reply"
	port:              "ftp.dynamic_port"
}

let smbCommand = {
	activity_id:     "{FILE_SUPERSEDE: 1, FILE_OPEN: 2, FILE_CREATE: 3, FILE_OPEN_IF: 4, FILE_OVERWRITE: 5, FILE_OVERWRITE_IF: 6}[smb.disposition] ?? (smb.command == null ? 0 : 99)"
	activity_name:   "smb.command"
	command:         "smb.command"
	status_id:       "smb.status == 'STATUS_SUCCESS' ? 1 : smb.status in [null, 'STATUS_MORE_PROCESSING_REQUIRED', 'STATUS_PENDING'] ? null : 2"
	status_code:     "smb.status_code"
	status_detail:   "smb.status"
	dialect:         "smb.dialect"
	client_dialects: "smb.client_dialects"
	share:           "smb.share ?? smb.named_pipe"
	share_type_id:   "{FILE: 1, PIPE: 2, PRINT: 3}[smb.share_type]"
	tree_uid:        "smb.tree_id"
	file: {type_id: 0, name: "smb.filename", uid: "smb.fuid", size: "smb.size"}
	actor: user: {name: "smb.ntlmssp.user", domain: "smb.ntlmssp.domain"}
}

let rdpMessage = {
	activity_id:       "{initial_request: 1, initial_response: 2, connect_request: 3, connect_response: 4, tls_handshake: 5}[rdp.event_type] ?? 6"
	identifier_cookie: "rdp.cookie"
	src_endpoint: name: "rdp.client.client_name"
}

let dhcpMessage = {
	activity_id:     "\(_ocsfProtocols.dhcpActivities)[dhcp.dhcp_type] ?? 0"
	transaction_uid: "dhcp.id"
	lease_dur:       "dhcp.lease_time"
	src_endpoint: {mac: "dhcp.type == 'request' ? dhcp.client_mac : null", hostname: "dhcp.type == 'request' ? dhcp.hostname : null"}
	dst_endpoint: mac: "dhcp.type == 'reply' ? dhcp.client_mac : null"
}

let mail = {
	activity_id:  1
	direction_id: 0
	protocol_name: value: "SMTP"
	src_endpoint: name:   "smtp.helo"
	email: {
		from:         "trim(smtp.mail_from, '<>')"
		to:           "map(smtp.rcpt_to, trim(#, '<>'))"
		from_mailbox: "email.from"
		to_mailboxes: "email.to"
		cc_mailboxes: "email.cc"
		subject:      "email.subject"
		message_uid:  "email.message_id"
		files:        "map(email.attachment, ({type_id: 1, name: #}))"
	}
}

let ticket = {
	activity_id:      "{KRB_AS_REQ: 3, KRB_AS_REP: 3, KRB_TGS_REQ: 4, KRB_TGS_REP: 4}[krb5.failed_request ?? krb5.msg_type] ?? 0"
	auth_protocol_id: 2
	status_id:        "krb5.error_code != null ? 2 : krb5.msg_type endsWith '_REP' ? 1 : null"
	status_code:      "krb5.error_code"
	user: {name: "krb5.cname", domain: "krb5.realm"}
	service: name: "krb5.sname"
}
