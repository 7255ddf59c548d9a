package ready

let given = _windows.given
let mapped = _windows.mapped
let fileAt = _windows.fileAt
let running = _windows.running

// The mappings of Sysmon's events: https://learn.microsoft.com/sysinternals/downloads/sysmon#events
_windowsSysmon: {
	launch: mapped & {ocsf: "process_activity", map: {
		let parent = running & {
			#image:   given.ParentImage
			pid:      "EventData.ParentProcessId"
			uid:      "EventData.ParentProcessGuid"
			cmd_line: given.ParentCommandLine
		}
		actor: {process: parent, user: qualified & {#name: "(EventData.ParentUser == '-' ? null : EventData.ParentUser)"}}
		process: image & {
			cmd_line:          "EventData.CommandLine"
			working_directory: "EventData.CurrentDirectory"
			integrity_id:      "{Untrusted: 1, Low: 2, Medium: 3, High: 4, System: 5}[EventData.IntegrityLevel]"
			user: qualified & {#name: given.User}
			session: uid: "EventData.LogonId"
			file:           described
			parent_process: parent
		}
	}}
	terminate: mapped & {ocsf: "process_activity", map: {actor: acting, process: image}}
	access: mapped & {ocsf: "process_activity", map: {
		actor: process: running & {
			#image: "EventData.SourceImage"
			pid:    "EventData.SourceProcessId"
			uid:    "EventData.SourceProcessGuid ?? EventData.SourceProcessGUID"
		}
		actor: user: qualified & {#name: "EventData.SourceUser"}
		process: running & {
			#image: "EventData.TargetImage"
			pid:    "EventData.TargetProcessId"
			uid:    "EventData.TargetProcessGuid ?? EventData.TargetProcessGUID"
			user: qualified & {#name: "EventData.TargetUser"}
		}
		actual_permissions: "int(EventData.GrantedAccess)"
		injection_type_id:  "$activity == 4 ? 1 : null"
		module: {function_name: given.StartFunction, start_address: "EventData.StartAddress"}
	}}
	connection: mapped & {ocsf: "network_activity", map: {
		actor: acting
		src_endpoint: {ip: "EventData.SourceIp", port: "EventData.SourcePort", hostname: given.SourceHostname}
		dst_endpoint: {ip: "EventData.DestinationIp", port: "EventData.DestinationPort", hostname: given.DestinationHostname}
		connection_info: {direction_id: "{'true': 2, 'false': 1}[lower(string(EventData.Initiated))] ?? 0", protocol_name: "EventData.Protocol"}
	}}
	driver: mapped & {ocsf: "kernel_extension_activity", map: {
		actor: app_name: value: "Windows kernel"
		driver: file: fileAt & {#path: "EventData.ImageLoaded", hashes: digests}
	}}
	module: mapped & {ocsf: "module_activity", map: {
		actor: acting
		module: {load_type_id: 1, file: fileAt & described & {#path: "EventData.ImageLoaded"}}
	}}
	file: mapped & {ocsf: "file_activity", map: {
		actor: acting
		file: fileAt & {#path: "EventData.TargetFilename", hashes: digests, created_time: "parse_time(EventData.CreationUtcTime + 'Z')"}
	}}
	pipe: mapped & {ocsf: "file_activity", map: {
		actor: acting
		file: {name: "EventData.PipeName", type_id: 6}
	}}
	disk: mapped & {ocsf: "file_activity", map: {actor: acting, file: fileAt & {#path: "EventData.Device", type_id: 4}}}
	registry_change: {
		// NXLog may have put its own EventType in the place of Sysmon's. The rendered message has that too.
		if: "$activity == 2 or \(operation) endsWith 'Value'"
		then: [mapped & {ocsf: "win/registry_value_activity", map: {
			activity_id: "$activity == 2 ? 2 : \(operation) == 'DeleteValue' ? 4 : 3"
			actor:       acting
			reg_value: {path: "EventData.TargetObject", name: #"split(EventData.TargetObject, `\`)[-1]"#, data: "EventData.Details"}
		}}]
		else: [mapped & {ocsf: "win/registry_key_activity", map: {
			activity_id: "\(operation) == 'DeleteKey' ? 4 : $activity"
			actor:       acting
			reg_key: path:      "EventData.NewName ?? EventData.TargetObject"
			prev_reg_key: path: "EventData.NewName == null ? null : EventData.TargetObject"
		}}]
	}
	dns: mapped & {ocsf: "dns_activity", map: {
		actor: acting
		src_endpoint: hostname: "System.Computer"
		query: hostname:        "EventData.QueryName"
		status_id:   "(int(EventData.QueryStatus) ?? null) == null ? 0 : int(EventData.QueryStatus) == 0 ? 1 : 2"
		status_code: "EventData.QueryStatus"
		rcode_id:    "{'0': 0, '9001': 1, '9002': 2, '9003': 3, '9004': 4, '9005': 5}[EventData.QueryStatus]"
		// As in "type:  5 cdn.example.net;::ffff:192.0.2.1;".
		answers: #"map(filter(split(EventData.QueryResults, ';'), len(#) > 1), ({rdata: replace_regex(#, `^(type: +\d+ |::ffff:)`, '')}))"#
	}}
}

let operation = #"(parse_regex(message, `\nEventType: (?P<type>\w+)`).type ?? EventData.EventType)"#

// The user that the expression #name gives as DOMAIN\name.
let qualified = {
	#name:  string
	name:   #"split(\#(#name), `\`)[-1]"#
	domain: #"split(\#(#name), `\`)[-2]"#
}
let image = running & {#image: "EventData.Image", pid: "EventData.ProcessId", uid: "EventData.ProcessGuid"}
let acting = {process: image, user: qualified & {#name: given.User}}

let described = {
	company_name:  given.Company
	desc:          given.Description
	version:       given.FileVersion
	internal_name: given.OriginalFileName
	hashes:        digests
}

// As in "MD5=…,SHA256=…".
let digests = """
	map(filter(split(EventData.Hashes ?? EventData.Hash, ','), # contains '='),
		({algorithm_id: {MD5: 1, SHA1: 2, SHA256: 3, IMPHASH: 18}[split(#, '=')[0]] ?? 0, value: split(#, '=')[1]}))
	"""
