package ready

// Zeek's tab-separated logs, or with `format: "json"` its JSON. https://docs.zeek.org/en/master/logs/
ocsf: zeek: {
	format: *"zeek_tsv_lenient" | string
	steps: [
		{let: {
			log: "this['_path'] ?? this['@stream'] ?? (\(logByFields))"
			// JSON may have the time as text, or in milliseconds, for which from_epoch(ts, 's') fails as out of range.
			time: "(type_of(ts) == 'string' ? to_epoch(ts, 'ms') : to_epoch(from_epoch(ts, 's'), 'ms')) ?? int(ts) ?? null"
		}},
		{switch: "unparsed != null ? null : $log in \(otherProtocols) ? 'other protocol' : $log", cases: {
			conn: [{ocsf: "network_activity", otherwise: "base_event", map: {record, connection, summary}}]
			ssl: [{ocsf: "network_activity", otherwise: "base_event", map: {record, connection, handshake}}]
			weird: [{ocsf: "network_activity", otherwise: "base_event", map: {record, connection, anomalous}}]
			dns: [{ocsf: "dns_activity", otherwise: "base_event", map: {record, connection, lookup}}]
			ssh: [{ocsf: "ssh_activity", otherwise: "base_event", map: {record, connection, sshSession}}]
			ftp: [{ocsf: "ftp_activity", otherwise: "base_event", map: {record, connection, ftpCommand}}]
			rdp: [{ocsf: "rdp_activity", otherwise: "base_event", map: {record, connection, rdpSession}}]
			ntp: [{ocsf: "ntp_activity", otherwise: "base_event", map: {record, connection, ntpMessage}}]
			smb_files: [{ocsf: "smb_activity", otherwise: "base_event", map: {record, connection, smbFile}}]
			smb_mapping: [{ocsf: "smb_activity", otherwise: "base_event", map: {record, connection, smbShare}}]
			tunnel: [{ocsf: "tunnel_activity", otherwise: "base_event", map: {record, connection, tunnelChange}}]
			dhcp: [{ocsf: "dhcp_activity", otherwise: "base_event", map: {record, lease}}]
			files: [{ocsf: "file_hosting", otherwise: "base_event", map: {record, fileSeen}}]
			notice: [{ocsf: "detection_finding", otherwise: "base_event", map: {record, noticed}}]
			"other protocol": [otherProtocol]
			http: [
				{let: target: "parse_regex(uri, \(_ocsfProtocols.pathAndQuery)) ?? null"},
				{ocsf: "http_activity", otherwise: "base_event", map: {record, connection, httpExchange}},
			]

			// These need a sender or a user, which an encrypted or partial exchange does not show.
			// OCSF takes no mail address without a dot in its domain, such as root@localhost.
			smtp: [{
				if: "string([mailfrom, rcptto]) matches \(_ocsfProtocols.mailAddress)"
				then: [{ocsf: "email_activity", otherwise: "base_event", map: {record, endpoints, mail}}]
				else: [otherProtocol]
			}]
			kerberos: [{
				if: "client != null"
				then: [{ocsf: "authentication", otherwise: "base_event", map: {record, endpoints, ticket}}]
				else: [otherProtocol]
			}]
			ntlm: [{
				if: "username != null"
				then: [{ocsf: "authentication", otherwise: "base_event", map: {record, endpoints, ntlmLogon}}]
				else: [otherProtocol]
			}]
		}, else: [{ocsf: "base_event", map: {record, informational, activity_id: 0}}]},
	]
}

// Zeek's own JSON does not name its log. These fields tell the standard logs apart.
let logByFields = """
	has(conn_state) ? 'conn' : has(trans_id) and has(rejected) ? 'dns' : has(established) ? 'ssl' :
	has(tags) and has(trans_depth) ? 'http' : has(seen_bytes) ? 'files' : has(note) ? 'notice' :
	has(notice) and has(name) ? 'weird' : has(auth_attempts) ? 'ssh' : has(msg_types) ? 'dhcp' :
	has(fuids) and has(trans_depth) ? 'smtp' : has(request_type) ? 'kerberos' : has(stratum) ? 'ntp' :
	has(server_nb_computer_name) or has(domainname) ? 'ntlm' : has(cert_count) ? 'rdp' :
	has(share_type) ? 'smb_mapping' : string(action) startsWith 'SMB::' ? 'smb_files' :
	has(command) and has(user) and not has(nick) ? 'ftp' : has(named_pipe) ? 'dce_rpc' :
	has(func) ? 'modbus' : has(fc_request) or has(fc_reply) ? 'dnp3' : has(get_requests) ? 'snmp' :
	has(tunnel_type) ? 'tunnel' : has(cmd) ? 'mysql' : has(call_id) ? 'sip' : has(client_major_version) ? 'rfb' :
	has(request_p) ? 'socks' : has(facility) ? 'syslog' : null
	"""

// Protocols for which OCSF has no class.
let otherProtocols = "['dce_rpc', 'dnp3', 'irc', 'ldap', 'modbus', 'mysql', 'postgresql', 'quic', 'radius', 'rfb', 'sip', 'snmp', 'socks', 'syslog', 'websocket']"

let otherProtocol = {ocsf: "network_activity", otherwise: "base_event", map: {record, connection, activity_id: 6, app_protocol_name: "$log"}}

// The four parts of a connection's id. JSON has them under keys with a dot, or with what Log::default_scope_sep sets.
let id = {for part in ["orig_h", "orig_p", "resp_h", "resp_p"] {
	(part): "id.\(part) ?? this['id.\(part)'] ?? id_\(part)"
}}

let record = {
	(_ocsfTime & {own: "$time"}).map
	metadata: {
		product: {name: value: "Zeek", vendor_name: value: "Zeek"}
		log_name:        "this['_path'] != null ? this['_path'] : $log"
		correlation_uid: "uid"
		original_time:   "ts"
		logged_time:     "type_of(_write_ts) == 'string' ? _write_ts : null"
		reporter: name: "_system_name"
	}
}

let informational = {severity_id: 1}

let endpoints = {
	informational
	src_endpoint: {ip: id.orig_h, port: id.orig_p}
	dst_endpoint: {ip: id.resp_h, port: id.resp_p}
}

let connection = {
	endpoints
	connection_info: {
		uid:           "uid"
		community_uid: "community_id"
		protocol_name: "proto"
		direction_id:  "local_orig == true ? (local_resp == true ? 3 : local_resp == false ? 2 : 0) : local_orig == false and local_resp == true ? 1 : 0"
	}
}

// https://docs.zeek.org/en/master/scripts/base/protocols/conn/main.zeek.html
let summary = {
	activity_id:       "{S1: 1, SF: 2, S2: 2, S3: 2, RSTO: 3, RSTR: 3, RSTOS0: 3, RSTRH: 3, SH: 4, SHR: 4, REJ: 5}[conn_state] ?? (conn_state == 'S0' and proto == 'tcp' ? 4 : 6)"
	status_code:       "conn_state"
	duration:          "round(duration * 1000)"
	app_protocol_name: "service"
	src_endpoint: mac: "orig_l2_addr"
	dst_endpoint: mac: "resp_l2_addr"
	connection_info: {flag_history: "history", protocol_num: "ip_proto"}
	traffic: {
		bytes_out:    "orig_bytes"
		bytes_in:     "resp_bytes"
		bytes:        "orig_bytes + resp_bytes"
		bytes_missed: "missed_bytes"
		packets_out:  "orig_pkts"
		packets_in:   "resp_pkts"
		packets:      "orig_pkts + resp_pkts"
	}
}

// One record has the query and its response, as far as Zeek saw them.
let lookup = {
	activity_id: "rcode == null ? 1 : qtype == null ? 2 : 6"
	query: {hostname: "query", type: "qtype_name", class: "qclass_name == 'C_INTERNET' ? 'IN' : qclass_name", packet_uid: "trans_id"}
	rcode_id: "rcode"
	answers:  "map(answers, ({rdata: #}))"
}

let httpExchange = {
	activity_id:   "\(_ocsfProtocols.httpActivities)[method] ?? (method == null ? 0 : 99)"
	activity_name: "method"
	status_id:     "int(status_code) >= 400 ? 2 : int(status_code) >= 100 ? 1 : null"
	http_request: {
		http_method: "method"
		version:     "version"
		user_agent:  "user_agent"
		referrer:    "referrer"
		body_length: "request_body_len"
		url: {hostname: "host", path: "$target == null ? uri : $target.path", query_string: "$target.query"}
	}
	http_response: {code: "status_code", message: "status_msg", body_length: "response_body_len", content_type: "resp_mime_types[0]"}
	actor: user: name: "username"
}

let handshake = {
	activity_id:   6
	status_id:     "established == true ? 1 : last_alert != null ? 2 : null"
	status_detail: "last_alert"
	app_protocol_name: value: "tls"
	dst_endpoint: hostname:   "server_name"
	tls: {
		version: "version"
		cipher:  "cipher"
		sni:     "server_name"
		ja3_hash: {algorithm_id: 1, value: "ja3"}
		ja3s_hash: {algorithm_id: 1, value: "ja3s"}
	}
	ja4_fingerprint_list: {type_id: 1, value: "ja4"}
}

let anomalous = {
	activity_id: 99
	activity_name: value: "Anomaly"
	message:       "name"
	status_detail: "addl"
}

// Zeek infers from the sizes of packets whether the user got in.
let sshSession = {
	activity_id:  "auth_success == false ? 4 : 1"
	status_id:    "auth_success == true ? 1 : auth_success == false ? 2 : null"
	protocol_ver: "version"
	client_hassh: {algorithm: "hasshAlgorithms", fingerprint: {algorithm_id: 1, value: "hassh"}}
	server_hassh: {algorithm: "hasshServerAlgorithms", fingerprint: {algorithm_id: 1, value: "hasshServer"}}
}

let ftpCommand = {
	activity_id:       "\(_ocsfProtocols.ftpActivities)[command] ?? (command == null ? 0 : 99)"
	activity_name:     "command"
	command:           "command"
	name:              "\(_ocsfProtocols.ftpActivities)[command] != null ? arg : null"
	codes:             "reply_code"
	command_responses: "reply_msg"
	status_id:         "int(reply_code) >= 400 ? 2 : int(reply_code) >= 200 ? 1 : null"
	actor: user: name: "user == '<unknown>' ? null : user"
}

let rdpSession = {
	activity_id:       3
	identifier_cookie: "cookie"
	status_detail:     "result"
	src_endpoint: name: "client_name"
	remote_display: {physical_width: "desktop_width", physical_height: "desktop_height"}
}

let ntpMessage = {
	activity_id: "mode in [1, 2, 3, 4, 5, 6, 7] ? mode : 0"
	version:     "version"
	stratum_id:  "int(stratum) > 16 ? 17 : int(stratum) >= 2 and int(stratum) < 16 ? 2 : stratum"
}

let smbFile = {
	activity_id:   "action == 'SMB::FILE_OPEN' ? 2 : action == null ? 0 : 99"
	activity_name: "action"
	command:       "action"
	share:         "path"
	file: {type_id: 0, name: #"split(name, `\`)[-1]"#, path: "name", uid: "fuid", size: "size"}
}

let smbShare = {
	activity_id: 99
	activity_name: value: "Tree Connect"
	share:         "path"
	share_type_id: "{DISK: 1, PIPE: 2, PRINT: 3}[share_type]"
}

let tunnelChange = {
	activity_id:   "{'Tunnel::DISCOVER': 1, 'Tunnel::CLOSE': 2, 'Tunnel::EXPIRE': 2}[action] ?? 0"
	protocol_name: "lower(replace(tunnel_type, 'Tunnel::', ''))"
}

// One record has a whole exchange, and its last message says how that ended.
let lease = {
	informational
	activity_id: "\(_ocsfProtocols.dhcpActivities)[lower(msg_types[-1])] ?? 0"
	lease_dur:   "round(lease_time)"
	src_endpoint: {ip: "assigned_addr ?? client_addr", mac: "mac", uid: "mac", hostname: "host_name", domain: "domain"}
	dst_endpoint: ip: "server_addr"
}

// Before Zeek 5.1 a record listed the senders and receivers, in place of one connection.
let fileSeen = {
	informational
	activity_id: "is_orig == true ? 1 : is_orig == false ? 2 : 0"
	actor: session: uid: "uid ?? conn_uids[0]"
	src_endpoint: {ip: "\(id.orig_h) ?? (is_orig == true ? tx_hosts[0] : rx_hosts[0])", port: id.orig_p}
	dst_endpoint: {ip: "\(id.resp_h) ?? (is_orig == true ? rx_hosts[0] : tx_hosts[0])", port: id.resp_p}
	file: {
		type_id:   1
		name:      "filename ?? fuid"
		uid:       "fuid"
		mime_type: "mime_type"
		size:      "total_bytes"
		hashes: (_ocsfHashes & {md5: "md5", sha1: "sha1", sha256: "sha256"}).list
	}
}

// Zeek gives a notice no severity.
let noticed = {
	activity_id: 1
	severity_id: 0
	status_id:   1
	is_alert:    true
	message:     "msg"
	finding_info: {
		uid:   "join([$time ?? 0, uid ?? src ?? '', note], '/')"
		title: "note"
		desc:  "sub"
		analytic: {type_id: 1, name: "note"}
	}
	evidences: {
		src_endpoint: {ip: "\(id.orig_h) ?? src", port: id.orig_p}
		dst_endpoint: {ip: "\(id.resp_h) ?? dst", port: "\(id.resp_p) ?? p"}
	}
}

let mail = {
	activity_id:  1
	direction_id: 0
	protocol_name: value: "SMTP"
	status_id:     "last_reply startsWith '2' ? 1 : last_reply matches '^[45]' ? 2 : null"
	status_detail: "last_reply"
	src_endpoint: name: "helo"
	email: {
		from:             "mailfrom"
		to:               "rcptto"
		from_mailbox:     "from"
		to_mailboxes:     "to"
		cc_mailboxes:     "cc"
		subject:          "subject"
		message_uid:      "msg_id"
		x_originating_ip: "x_originating_ip"
	}
}

// The client is written as NAME/REALM.
let ticket = {
	activity_id:      "{AS: 3, TGS: 4}[request_type] ?? 0"
	auth_protocol_id: 2
	status_id:        "success == true ? 1 : success == false ? 2 : null"
	status_detail:    "error_msg"
	user: {uid: "client", name: "join(slice(split(client, '/'), 0, -1), '/')", domain: "client contains '/' ? split(client, '/')[-1] : null"}
	service: name: "service"
}

let ntlmLogon = {
	activity_id:      1
	auth_protocol_id: 1
	status_id:        "success == true ? 1 : success == false ? 2 : null"
	user: {name: "username", domain: "domainname"}
	src_endpoint: name: "hostname"
	dst_endpoint: {name: "server_nb_computer_name", hostname: "server_dns_computer_name"}
}
