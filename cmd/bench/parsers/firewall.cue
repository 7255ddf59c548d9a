// Maps a firewall's key=value records to OCSF Network Activity, in the small steps that people write.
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
