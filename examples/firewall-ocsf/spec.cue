// Maps a firewall's key=value records to OCSF Network Activity.
name: "firewall-ocsf"

sources: firewall: {
	driver: "file"
	path: {env: "LOGS", default: "examples/firewall-ocsf/traffic.log"}
	format:      "lines"
	source_type: "firewall"
}

parsers: firewall: steps: [
	{select: fw: "parse_kv(message)"},
	{set: {class_uid: 4001, category_uid: 4, time: "int(slice(fw.eventtime, 0, 13))"}},
	{set: activity_id: "fw.action == 'deny' ? 5 : fw.action == 'close' ? 2 : fw.action == 'client-rst' ? 3 : 6"},
	{set: type_uid: "class_uid * 100 + activity_id"},
	{set: severity_id: "fw.level == 'alert' ? 4 : fw.level == 'warning' ? 2 : 1"},
	{if: "fw.action == 'deny'", then: [{set: {action_id: 2, action: {value: "Denied"}}}], else: [{set: {action_id: 1, action: {value: "Allowed"}}}]},
	{set: {
		"src_endpoint.ip":               "fw.srcip"
		"src_endpoint.port":             "int(fw.srcport)"
		"src_endpoint.interface_name":   "fw.srcintf"
		"src_endpoint.zone":             "fw.srcintfrole"
		"dst_endpoint.ip":               "fw.dstip"
		"dst_endpoint.port":             "int(fw.dstport)"
		"dst_endpoint.interface_name":   "fw.dstintf"
		"dst_endpoint.zone":             "fw.dstintfrole"
		"dst_endpoint.svc_name":         "lower(fw.service)"
		"dst_endpoint.location.country": "fw.dstcountry"
	}},
	{if: "has(fw.user)", then: [{set: "src_endpoint.owner.name": "fw.user"}]},
	{if: "has(fw.transip)", then: [{set: {"src_endpoint.proxy_endpoint.ip": "fw.transip", "src_endpoint.proxy_endpoint.port": "int(fw.transport)"}}]},
	{set: {
		"connection_info.uid":           "fw.sessionid"
		"connection_info.protocol_num":  "int(fw.proto)"
		"connection_info.protocol_name": "fw.proto == '6' ? 'tcp' : fw.proto == '17' ? 'udp' : 'icmp'"
		"connection_info.direction_id":  "fw.dstintfrole == 'wan' ? 2 : 1"
	}},
	{set: {
		"traffic.bytes_out":   "int(fw.sentbyte)"
		"traffic.bytes_in":    "int(fw.rcvdbyte)"
		"traffic.packets_out": "int(fw.sentpkt)"
		"traffic.packets_in":  "int(fw.rcvdpkt)"
		duration:              "int(fw.duration) * 1000"
	}},
	{set: {"traffic.bytes": "traffic.bytes_in + traffic.bytes_out", "traffic.packets": "traffic.packets_in + traffic.packets_out"}},
	{set: {"firewall_rule.uid": "fw.poluuid", "firewall_rule.name": "fw.policyname", "device.hostname": "fw.devname", "device.uid": "fw.devid"}},
	{set: {"metadata.version": {value: "1.6.0"}, "metadata.product.name": {value: "Firewall"}, "metadata.event_code": "fw.logid", "metadata.log_level": "fw.level"}},
	{drop: ["fw"]},
]

pipelines: main: [{from: "firewall"}, {to: "out"}]

sinks: out: driver: "stdout"

tests: "a closed connection, with a user and a translated address": {
	input: [{source: "firewall", message: #"date=2026-01-01 time=08:00:00 devname="edge-1" devid="FW0000000001" eventtime=1767254400123456789 logid="0000000013" type="traffic" level="notice" srcip=10.20.1.7 srcport=51234 srcintf="port1" srcintfrole="lan" dstip=198.51.100.20 dstport=443 dstintf="wan1" dstintfrole="wan" dstcountry="United States" sessionid=90211 proto=6 action="close" poluuid="5f1c0a52" policyname="Outbound web" user="kim" service="HTTPS" transip=203.0.113.5 transport=40112 duration=12 sentbyte=1840 rcvdbyte=52311 sentpkt=21 rcvdpkt=44"#}]
	expect: out: [{
		source_type:  "firewall"
		class_uid:    4001
		category_uid: 4
		time:         1767254400123
		activity_id:  2
		type_uid:     400102
		severity_id:  1
		action_id:    1
		action:       "Allowed"
		src_endpoint: {
			ip: "10.20.1.7", port: 51234, interface_name: "port1", zone: "lan"
			owner: name: "kim"
			proxy_endpoint: {ip: "203.0.113.5", port: 40112}
		}
		dst_endpoint: {ip: "198.51.100.20", port: 443, interface_name: "wan1", zone: "wan", svc_name: "https", location: country: "United States"}
		connection_info: {uid: "90211", protocol_num: 6, protocol_name: "tcp", direction_id: 2}
		traffic: {bytes_out: 1840, bytes_in: 52311, packets_out: 21, packets_in: 44, bytes: 54151, packets: 65}
		duration: 12000
		firewall_rule: {uid: "5f1c0a52", name: "Outbound web"}
		device: {hostname: "edge-1", uid: "FW0000000001"}
		metadata: {version: "1.6.0", product: name: "Firewall", event_code: "0000000013", log_level: "notice"}
	}]
}

tests: "a denial leaves out what its record lacks": {
	input: [{source: "firewall", message: "level=warning srcip=192.0.2.44 proto=17 action=deny"}]
	expect: out: [{
		source_type:  "firewall"
		class_uid:    4001
		category_uid: 4
		activity_id:  5
		type_uid:     400105
		severity_id:  2
		action_id:    2
		action:       "Denied"
		src_endpoint: ip: "192.0.2.44"
		connection_info: {protocol_num: 17, protocol_name: "udp", direction_id: 1}
		metadata: {version: "1.6.0", product: name: "Firewall", log_level: "warning"}
	}]
}
