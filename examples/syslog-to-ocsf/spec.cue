// One syslog port for the firewalls of three vendors, written as OCSF to Parquet, with a folder for each class.
// What a parser does not map is under `unmapped`, which Parquet keeps in the JSON column `_rest`.
import "github.com/pipec-dev/pipec/schema/ready"

name: "syslog-to-ocsf"

sources: firewalls: {
	driver: "syslog"
	listen: env: "LISTEN"
	anonymous: true
	routing: {
		// Each vendor is known by its text.
		rules: [
			{match_field: ".message", match_type: "regex", match_value: #"%(ASA|FTD|PIX|FWSM)-"#, source_type: "cisco_asa"},
			{match_field: ".message", match_type: "regex", match_value: #"\blog_?id=\"?\d{10}"#, source_type: "fortigate"},
			{match_field: ".message", match_type: "regex", match_value: #",\d{4}/\d\d/\d\d [\d:]+,\w+,[A-Z-]+,"#, source_type: "panos"},
		]
		default: "other"
	}
}

parsers: {
	cisco_asa: ready.ocsf.cisco_asa
	fortigate: ready.ocsf.fortigate
	panos:     ready.ocsf.panos
	other: format: "lines"
	other: steps: [{ocsf: "base_event", map: {
		time:        "parse_syslog(message).timestamp ?? now()"
		activity_id: 0
		severity_id: 0
		raw_data:    "message"
		metadata: product: name: value: "syslog"
	}}]
}

pipelines: main: [{from: "firewalls"}, {to: "lake"}]

sinks: lake: {driver: "parquet", path: "out/class_uid={class_uid}"}

tests: "older devices reach their parsers": {
	input: [
		{source: "firewalls", message: "<166>Mar 04 2026 05:06:00 pix-1 : %PIX-6-611103: User logged out: Uname: kim"},
		{source: "firewalls", message: "<189>date=2026-03-04 time=05:06:00 devname=edge-0 log_id=0100020001 type=event"},
	]
	expect: lake: [for vendor in ["cisco_asa", "fortigate"] {unmapped: {source_type: vendor, ...}, ...}]
}

tests: "each vendor's denied connection has the same attributes, and other lines are kept": {
	input: [for line in [
		#"<164>Mar 04 2026 05:06:00 asa-1 : %ASA-4-106023: Deny tcp src outside:203.0.113.9/40112 dst inside:192.0.2.10/22 by access-group "outside_in" [0x0, 0x0]"#,
		#"<189>date=2026-03-04 time=05:06:00 devname="edge-1" logid="0000000013" type="traffic" subtype="forward" level="notice" srcip=203.0.113.9 srcport=40112 dstip=192.0.2.10 dstport=22 proto=6 action="deny""#,
		#"<14>Mar  4 05:06:00 pa-hq 1,2026/03/04 05:06:00,007900004242,TRAFFIC,drop,2817,2026/03/04 05:06:00,203.0.113.9,192.0.2.10,0.0.0.0,0.0.0.0,Inbound,,,ssh,vsys1,untrust,trust,ethernet1/1,ethernet1/2,default,,0,1,40112,22,0,0,0x0,tcp,deny,60,60,0,1"#,
		"<30>1 2026-03-04T05:06:00Z switch-2 lldpd - - - neighbour removed",
	] {source: "firewalls", message: line}]
	expect: lake: [
		for vendor in ["cisco_asa", "fortigate", "panos"] {
			class_name: "Network Activity"
			time:       1772600760000
			action:     "Denied"
			src_endpoint: {ip: "203.0.113.9", port: 40112, ...}
			dst_endpoint: {ip: "192.0.2.10", port: 22, ...}
			unmapped: {source_type: vendor, ...}
			...
		},
		{class_name: "Base Event", raw_data: "<30>1 2026-03-04T05:06:00Z switch-2 lldpd - - - neighbour removed", ...},
	]
}
