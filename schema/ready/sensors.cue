package ready

// Zeek's tab-separated logs. The steps also take its JSON, whose keys have dots in them, with format: "json".
zeek: {
	format: *"zeek_tsv" | "json"
	steps: [{set: {
		time:                "to_epoch(from_epoch(ts, 's'), 'ms') ?? to_epoch(ts, 'ms') ?? null"
		activity_name:       "this['_path']"
		"src_endpoint.ip":   "id.orig_h ?? this['id.orig_h']"
		"src_endpoint.port": "id.orig_p ?? this['id.orig_p']"
		"dst_endpoint.ip":   "id.resp_h ?? this['id.resp_h']"
		"dst_endpoint.port": "id.resp_p ?? this['id.resp_p']"
		"actor.user.name":   "user ?? username"
	}}]
	#event: #Common & {"_path"?: string, uid?: string}
	#sample: #Sample & {
		message: "#path\tconn\n#fields\tts\tid.orig_h\tid.resp_p\n#types\ttime\taddr\tport\n1767225600.123000\t203.0.113.9\t22"
		fields: {"_path": "conn", ts: 1767225600.123, id: {orig_h: "203.0.113.9", resp_p: 22}}
		adds: {time: 1767225600123, activity_name: "conn", src_endpoint: ip: "203.0.113.9", dst_endpoint: port: 22}
	}
}

suricata: {
	format: "suricata"
	steps: [{set: {
		time:                (_milliseconds & {of: "timestamp"}).expr
		activity_name:       "event_type"
		"src_endpoint.ip":   "src_ip"
		"src_endpoint.port": "src_port"
		"dst_endpoint.ip":   "dest_ip"
		"dst_endpoint.port": "dest_port"
	}}]
	#event: #Common & {event_type?: string, proto?: string, alert?: {signature?: string, signature_id?: int, severity?: int, ...}}
	#sample: #Sample & {
		message: {timestamp: "2026-01-01T01:00:00.250000+0100", event_type: "alert", src_ip: "203.0.113.9", dest_port: 22}
		adds: {time: 1767225600250, activity_name: "alert", src_endpoint: ip: "203.0.113.9", dst_endpoint: port: 22}
	}
}
