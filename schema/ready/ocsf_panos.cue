package ready

import (
	"encoding/json"
	"strings"
)

// PAN-OS 6.1 and later, in its default syslog format, which is CSV.
// https://docs.paloaltonetworks.com/ngfw/administration/monitoring/use-syslog-for-monitoring/syslog-field-descriptions
ocsf: panos: {
	format: *"lines" | string
	steps: [
		(_ocsfHeader & {"format": format}).steps,
		{switch: "parse_regex($text, `^[^,]*,[^,]*,[^,]*,(?P<type>[A-Z-]+),`).type", cases: {
			TRAFFIC: [read.traffic, {ocsf: "network_activity", otherwise: "base_event", map: trafficLog}]
			DECRYPTION: [read.decryption, {ocsf: "network_activity", otherwise: "base_event", map: decryptionLog}]
			THREAT: [read.threat, {
				if: "subtype == 'url'"
				then: [{ocsf: "http_activity", otherwise: "base_event", map: webLog}]
				else: [{ocsf: "detection_finding", otherwise: "base_event", map: threatLog}]
			}]
			CORRELATION: [read.correlation, {ocsf: "detection_finding", otherwise: "base_event", map: correlationLog}]
			CONFIG: [
				// The changed values, if they are logged, stand in the middle.
				{if: "(parse_csv($text)[17] ?? '') startsWith '0x'", then: read.configWithValues, else: read.config},
				{ocsf: "entity_management", otherwise: "base_event", map: changeLog},
			]
			SYSTEM: [read.system, {let: login: loginInText}, {
				if: "$login != null"
				then: [{ocsf: "authentication", otherwise: "base_event", map: systemLogin}]
				else: [{ocsf: "base_event", map: systemLog}]
			}]
			GLOBALPROTECT: [read.globalProtect, {switch: "stage in ['login', 'logout'] ? 'login' : stage", cases: {
				login: [{ocsf: "authentication", otherwise: "base_event", map: vpnLogin}]
				connected: [{ocsf: "tunnel_activity", otherwise: "base_event", map: vpnTunnel}]
			}, else: [{ocsf: "base_event", map: vpnOther}]}]
			for type in ["AUTH", "AUTHENTICATION"] {
				(type): [read.authentication, {ocsf: "authentication", otherwise: "base_event", map: policyLogin}]
			}
			USERID: [read.userID, {ocsf: "authentication", otherwise: "base_event", map: userMapping}]
			for type in ["HIPMATCH", "HIP-MATCH"] {
				(type): [read.hipMatch, {ocsf: "base_event", map: hipMatchLog}]
			}
		}, else: [read.unknown, {ocsf: "base_event", map: unknownLog}]},
	]
}

// The steps that read each layout. An older version has fewer columns. A row with more than are known,
// or one that is no CSV, keeps its text.
let read = {
	for name, layout in columns {
		let names = strings.Fields("\(first) \(layout)")
		let namesAndRest = json.Marshal([for column in names {column}, ""])
		(name): [
			{merge: "parse_csv($text, ',', \(namesAndRest), '') ?? {}"},
			{if: "type == null", then: [{merge: "parse_csv(\(quoteClosed), ',', \(namesAndRest), '') ?? {}"}, keepText], else: [{if: "parse_csv($text)[\(len(names))] != null", then: keepText}]},
		]
	}
	let firstNames = json.Marshal([for column in strings.Fields(first) {column}, ""])
	unknown: [
		{merge: "$text matches `^\\d*,[^,]*,[^,]*,[A-Z-]+,` ? parse_csv($text, ',', \(firstNames), '') ?? parse_csv(\(quoteClosed), ',', \(firstNames), '') ?? {} : {}"},
		keepText,
	]
}

// A line that was cut inside a quoted column can be read with that quote closed.
let quoteClosed = #"$text + '"'"#
let keepText = [{set: raw_data: "$text"}]

// The columns have the names that PAN-OS gives them in a custom log format.
let first = "future_use1 receive_time serial type subtype future_use2 time_generated"
let origin = "dg_hier_level_1 dg_hier_level_2 dg_hier_level_3 dg_hier_level_4 vsys_name device_name"
let flow = """
	src dst natsrc natdst rule srcuser dstuser app vsys from to inbound_if outbound_if logset future_use3 sessionid
	repeatcnt sport dport natsport natdport flags proto action
	"""
let devices = """
	src_category src_profile src_model src_vendor src_osfamily src_osversion src_host src_mac
	dst_category dst_profile dst_model dst_vendor dst_osfamily dst_osversion dst_host dst_mac
	"""
let pod = "container_id pod_namespace pod_name src_edl dst_edl"
let application = "subcategory_of_app category_of_app technology_of_app risk_of_app characteristic_of_app container_of_app"
let command = "host vsys cmd admin client result path"
let commit = "seqno actionflags \(origin) dg_id comment future_use3 high_res_timestamp full_path"

let columns = {
	traffic:          """
		\(flow) bytes bytes_sent bytes_received packets start elapsed category future_use4 seqno actionflags srcloc dstloc
		future_use5 pkts_sent pkts_received session_end_reason \(origin) action_source src_uuid dst_uuid tunnelid monitortag
		parent_session_id parent_start_time tunnel assoc_id chunks chunks_sent chunks_received rule_uuid http2_connection
		link_change_count policy_id link_switches sdwan_cluster sdwan_device_type sdwan_cluster_type sdwan_site
		dynusergroup_name xff_ip \(devices) \(pod) hostid serialnumber src_dag dst_dag session_owner high_res_timestamp
		nssai_sst nssai_sd \(application) tunneled_app is_saas_of_app sanctioned_state_of_app offloaded flow_type cluster_name
		ai_traffic ai_fwd_error k8s_cluster_id
		"""
	threat:           """
		\(flow) misc threatid category severity direction seqno actionflags srcloc dstloc future_use4 contenttype pcap_id
		filedigest cloud url_idx user_agent filetype xff referer sender subject recipient reportid \(origin) future_use5
		src_uuid dst_uuid http_method tunnel_id monitortag parent_session_id parent_start_time tunnel thr_category contentver
		future_use6 assoc_id ppid http_headers url_category_list rule_uuid http2_connection dynusergroup_name xff_ip
		\(devices) \(pod) hostid serialnumber domain_edl src_dag dst_dag partial_hash high_res_timestamp reason justification
		nssai_sst \(application) tunneled_app is_saas_of_app sanctioned_state_of_app cloud_reportid cluster_name flow_type
		"""
	decryption:       """
		\(flow) tunnel future_use4 future_use5 src_uuid dst_uuid rule_uuid hs_stage_c2f hs_stage_f2s tls_version tls_keyxchg
		tls_enc tls_auth policy_name ec_curve err_index root_status chain_status proxy_type cert_serial fingerprint notbefore
		notafter cert_ver cert_size cn_len issuer_len rootcn_len sni_len cert_flags cn issuer_cn root_cn sni error \(pod)
		src_dag dst_dag high_res_timestamp \(devices) seqno actionflags \(origin) vsys_id \(application) is_saas_of_app
		sanctioned_state_of_app cluster_name
		"""
	correlation:      "src srcuser vsys category severity \(origin) vsys_id objectname object_id evidence"
	config:           "\(command) \(commit)"
	configWithValues: "\(command) before_change_detail after_change_detail \(commit)"
	system:           """
		vsys eventid object future_use3 future_use4 module severity opaque seqno actionflags \(origin)
		future_use5 future_use6 high_res_timestamp
		"""
	globalProtect:    """
		vsys eventid stage auth_method tunnel_type srcuser srcregion machinename public_ip public_ipv6 private_ip private_ipv6
		hostid serialnumber client_ver client_os client_os_ver repeatcnt reason error opaque status location login_duration
		connect_method error_code portal seqno actionflags high_res_timestamp selection_type response_time priority
		attempted_gateways gateway \(origin) vsys_id cluster_name
		"""
	authentication:   """
		vsys ip user normalize_user object authpolicy repeatcnt authid vendor logset serverprofile desc clienttype event
		factorno seqno actionflags \(origin) vsys_id authproto rule_uuid high_res_timestamp src_category src_profile src_model
		src_vendor src_osfamily src_osversion src_host src_mac region future_use3 user_agent sessionid cluster_name
		"""
	userID:           """
		vsys ip user datasourcename eventid repeatcnt timeout beginport endport datasource datasourcetype seqno actionflags
		\(origin) vsys_id factortype factorcompletiontime factorno ugflags userbysource tag_name high_res_timestamp
		origindatasource future_use3 cluster_name
		"""
	hipMatch:         """
		srcuser vsys machinename os src matchname repeatcnt matchtype future_use3 future_use4 seqno actionflags \(origin)
		vsys_id srcipv6 hostid serialnumber mac high_res_timestamp cluster_name
		"""
}

let localTime = """
	parse_time(time_generated + \(_ocsfHeaderOffset), '%Y/%m/%d %T%z')
	?? parse_time(time_generated, '%Y/%m/%d %T') ?? parse_time(time_generated)
	"""

// Where it knows no user, PAN-OS may write the address from an X-Forwarded-For header in the user's place.
let known = {
	for column in ["srcuser", "dstuser"] {
		(column): "(\(column) == 'unknown' or \(column) startsWith 'x-fwd-for:' ? null : \(column))"
	}
}

// What every type of log has.
let header = {
	severity_id: *1 | string
	raw_data:    "raw_data"
	device: {type_id: 9, hostname: *"syslog.host" | string, uid: "serial"}
	metadata: {
		product: {name: value: "PAN-OS", vendor_name: value: "Palo Alto Networks"}
		log_name:      "type"
		event_code:    *"subtype" | string
		original_time: "time_generated"
	}
}

// Only high_res_timestamp has an offset. Panorama writes the start of 1970 there for an older firewall.
let preciseTime = "(high_res_timestamp startsWith '2' ? parse_time(high_res_timestamp) : null)"

let common = {
	header
	(_ocsfTime & {own: "\(preciseTime) ?? \(localTime)", envelope: "syslog.timestamp"}).map
	device: hostname: "device_name ?? syslog.host"
	metadata: {uid: "seqno", tenant_uid: "vsys"}
}

let severityID = "{informational: 1, low: 2, medium: 3, high: 4, critical: 5}[severity] ?? 0"

let endpoints = {
	src_endpoint: {
		ip:             "src"
		port:           "sport"
		zone:           "from"
		interface_name: "inbound_if"
		hostname:       "src_host"
		mac:            "src_mac"
		proxy_endpoint: {ip: "natsrc == '0.0.0.0' ? null : natsrc", port: "natsport"}
	}
	dst_endpoint: {
		ip:             "dst"
		port:           "dport"
		zone:           "to"
		interface_name: "outbound_if"
		hostname:       "dst_host"
		mac:            "dst_mac"
		owner: name: known.dstuser
		proxy_endpoint: {ip: "natdst == '0.0.0.0' ? null : natdst", port: "natdport"}
	}
	// Zones have the names that an operator gave them, so they do not tell the direction.
	connection_info: {direction_id: 0, uid: "sessionid", protocol_name: "proto"}
}

let rule = {
	actor: user: name: known.srcuser
	firewall_rule: {name: "rule", uid: "rule_uuid"}
	count:          "repeatcnt"
	action_id:      "\(json.Marshal({for action, _ in allowing {(action): 1}, for action, _ in denying {(action): 2}}))[action] ?? 0"
	disposition_id: "\(json.Marshal({allowing, denying}))[action] ?? 0"
}

// The actions, each with its disposition.
let allowing = {allow: 1, alert: 19, continue: 1, override: 1, forward: 1}
let denying = {
	deny:           2, sinkhole:        2, block:              2, "block-url":     2, "block-ip":      2, "block-continue": 2, "block-override": 2, "override-lockout": 2
	drop:           6, "drop-packet":   6, "drop-all-packets": 6, "drop-icmp":     6, "drop ICMP":     6, "random-drop":    6
	"reset-client": 21, "reset-server": 21, "reset-both":      21, "reset client": 21, "reset server": 21, "reset both":    21
}

let trafficLog = {
	common
	endpoints
	rule
	activity_id:   "subtype == 'end' ? (session_end_reason startsWith 'tcp-rst' ? 3 : 2) : {start: 1, drop: 5, deny: 5}[subtype] ?? 6"
	status_detail: "session_end_reason"
	app_name:      "app"
	duration:      "int(elapsed) * 1000"
	traffic: {
		bytes:       "bytes"
		bytes_out:   "bytes_sent"
		bytes_in:    "bytes_received"
		packets:     "packets"
		packets_out: "pkts_sent"
		packets_in:  "pkts_received"
	}
}

let decryptionLog = {
	common
	endpoints
	rule
	activity_id:   "error == null ? 1 : 4"
	status_detail: "error"
	app_name:      "app"
	tls: {version: "tls_version", sni: "sni", cipher: "tls_enc"}
}

let client = {
	http_method:     "upper(http_method)"
	user_agent:      "user_agent"
	referrer:        "referer"
	x_forwarded_for: "xff"
}

let webLog = {
	common
	endpoints
	rule
	activity_id: "{connect: 1, delete: 2, get: 3, head: 4, options: 5, post: 6, put: 7, trace: 8, patch: 9}[http_method] ?? 0"
	severity_id: severityID
	app_name:    "app"
	http_request: {
		client
		url: {
			url_string: "misc"
			hostname:   "parse_regex(misc, `^(?P<host>[^/:]+)`).host"
			path:       "parse_regex(misc, `(?P<path>/[^?]*)`).path"
			categories: "split(url_category_list, ',') ?? category"
		}
	}
}

// threatid is like "Name(12345)". misc is an address or a file's name.
let isAboutFile = "subtype in ['file', 'virus', 'wildfire', 'wildfire-virus', 'ml-virus']"
let threatLog = {
	common
	rule
	activity_id: 1
	severity_id: severityID
	is_alert:    "subtype != 'file' and category != 'benign'"
	finding_info: {
		uid:   "seqno ?? sessionid"
		title: "threatid"
		types: "subtype"
		analytic: {type_id: 1, uid: #"parse_regex(threatid, `\((?P<id>\d+)\)$`).id ?? threatid"#, category: "thr_category"}
	}
	evidences: {
		endpoints
		http_request: client
		url: url_string: "\(isAboutFile) ? null : misc"
		file: {type_id: 1, name: "\(isAboutFile) ? misc : null", hashes: {algorithm_id: 3, value: "filedigest"}}
		email: {from: "sender", to: "recipient", subject: "subject"}
	}
}

let correlationLog = {
	header
	(_ocsfTime & {own: localTime, envelope: "syslog.timestamp"}).map
	device: hostname: "device_name"
	activity_id: 1
	severity_id: severityID
	is_alert:    true
	actor: user: name: known.srcuser
	finding_info: {
		uid:   "join([serial, object_id, src, time_generated], '/')"
		title: "objectname"
		desc:  "evidence"
		types: "category"
		analytic: {type_id: 2, uid: "object_id"}
	}
	evidences: src_endpoint: ip: "src"
}

let changeLog = {
	common
	activity_id:   "{add: 1, clone: 1, set: 3, edit: 3, rename: 3, delete: 4, move: 5}[cmd] ?? 99"
	activity_name: "cmd in ['add', 'clone', 'set', 'edit', 'rename', 'delete', 'move'] ? null : cmd"
	status_id:     "{Succeeded: 1, Failed: 2, Unauthorized: 2}[result]"
	status_detail: "result"
	comment:       "comment"
	actor: {user: name: "admin", app_name: "client"}
	src_endpoint: ip: "host"
	entity: {name: "trim(path) ?? 'configuration'", data: "before_change_detail"}
	entity_result: {name: "after_change_detail == null ? null : trim(path)", data: "after_change_detail"}
	metadata: event_code: "cmd"
}

let systemLog = {
	common
	activity_id: *0 | string
	severity_id: severityID
	message:     "opaque"
	metadata: event_code: "eventid"
}

// Logins of administrators, of authentication profiles, and of GlobalProtect before PAN-OS 9.1.
let loginInText = #"""
	parse_grok(opaque,
		`^(?<verb>failed authentication|(?:\w+ SSO )?authenticated) for user (?:'(?<user>.*?)'|(?<user>\S*?))\.(?: +Reason: (?<reason>[^.]*)| |$)(?:.*From: %{IP:ip})?`,
		`^User (?<user>\S+) (?<verb>logged in|logged out) via \S+(?: from %{IP:ip})?`,
		`^GlobalProtect \w+ user (?<verb>\w+ \w+)\. (?:Login from: %{IP:ip}, )?(?:Source region: [^,]*, )?User name: (?<user>[^,]*)`)
	"""#

let systemLogin = {
	systemLog
	activity_id:   "$login.verb in ['logged out', 'logout succeeded', 'logout failed'] ? 2 : 1"
	status_id:     "$login.verb contains 'failed' ? 2 : $login.verb matches 'authenticated$|succeeded$|^logged' ? 1 : 0"
	status_detail: "$login.reason"
	user: (_ocsfLogonUser & {who: "$login.user"}).map
	src_endpoint: ip: "$login.ip"
	service: name:    "object ?? subtype"
}

let vpn = {
	common
	status_id:     "{success: 1, failure: 2}[status]"
	status_detail: "error ?? reason"
	message:       "opaque"
	metadata: event_code: "eventid"
}

let vpnClient = {
	user: (_ocsfLogonUser & {who: known.srcuser}).map
	src_endpoint: {ip: "public_ip == '0.0.0.0' ? public_ipv6 : public_ip", hostname: "machinename", uid: "hostid"}
}

let vpnLogin = {
	vpn
	vpnClient
	activity_id:      "stage == 'logout' ? 2 : 1"
	is_remote:        true
	auth_protocol_id: "{kerberos: 2, saml: 5, radius: 10, ldap: 12}[lower(auth_method)]"
	service: name: "portal ?? 'GlobalProtect'"
}

let vpnTunnel = {
	vpn
	vpnClient
	activity_id:   1
	protocol_name: "tunnel_type"
	dst_endpoint: name: "portal"
	tunnel_interface: {type_id: 4, ip: "private_ip"}
}

let vpnOther = {
	vpn
	activity_id: 0
	actor: user: name: known.srcuser
}

let policyLogin = {
	common
	activity_id:   1
	status_id:     "event == 'Authentication Success' ? 1 : event matches '(?i)fail|invalid|locked|expired|not allowed|timeout' ? 2 : 0"
	status_detail: "event"
	message:       "desc"
	is_mfa:        "int(factorno) > 1 ? true : null"
	user: (_ocsfLogonUser & {who: "normalize_user ?? user"}).map
	src_endpoint: ip: "ip"
	service: name:    "clienttype ?? object"
	policy: name:     "authpolicy"
	session: uid:     "authid"
}

// User-ID has learned that a user is, or is no longer, at an address.
let userMapping = {
	common
	activity_id: "{login: 1, logout: 2}[subtype] ?? 0"
	status_id:   1
	user: name:       "user"
	src_endpoint: ip: "ip"
	service: name:    "datasource ?? 'User-ID'"
}

let hipMatchLog = {
	common
	activity_id: 0
	actor: user: name: known.srcuser
	policy: name: "matchname"
}

let unknownLog = {
	header
	(_ocsfTime & {own: localTime, envelope: "syslog.timestamp"}).map
	activity_id: 0
	severity_id: "0"
}
