// Merges two sensors into one stream with common field names.
name: "zeek-and-suricata"

sources: {
	zeek: {driver: "file", path: {env: "ZEEK", default: "examples/zeek-and-suricata/conn.log"}, format: "zeek_tsv", source_type: "zeek"}
	eve: {driver: "file", path: {env: "EVE", default: "examples/zeek-and-suricata/eve.json"}, format: "suricata", source_type: "suricata"}
}

parsers: {
	zeek: steps: [{select: {src: "id.orig_h", dst: "id.resp_h", port: "id.resp_p", what: "service"}}]
	suricata: steps: [{select: {src: "src_ip", dst: "dest_ip", port: "dest_port", what: "alert.signature"}}]
}

topics: network: #event: {source_type: string, src: string, dst: string, port: int & <65536, what?: string}

pipelines: {
	for sensor, _ in sources {(sensor): [{from: sensor}, {publish: "network"}]}
	ssh: [{subscribe: "network"}, {where: "port == 22"}, {to: "out"}]
}

sinks: out: driver: "stdout"

tests: "both sensors see the scan": {
	input: [{source: "zeek", file: "conn.log"}, {source: "eve", file: "eve.json"}]
	expect: out: [
		{src: "203.0.113.9", dst: "192.0.2.10", port: 22, what: "ssh", source_type: "zeek"},
		{src: "203.0.113.9", dst: "192.0.2.10", port: 22, what: "SSH scan", source_type: "suricata"},
	]
}
