package ready

import "encoding/json"

// Windows' Security log, Sysmon, and a few events of other providers. Each line is an event's XML, or the JSON of NXLog or
// Winlogbeat, with or without a syslog header. For XML that spans lines, set `format: "winlog"`.
ocsf: windows: {
	format: *"lines" | string
	steps: [
		if format == "lines" || format == "syslog" {[(_ocsfHeader & {"format": format}).steps, decode]},
		{if: "System == null", then: [
			{if: "winlog != null", then: fromWinlogbeat, else: [{if: "EventID != null", then: fromNXLog}]},
		]},
		{switch: "\(json.Marshal(mappingOf))[System.Provider.Name][System.EventID]", cases: {
			for name, step in {security, sysmon} {
				(name): [{let: activity: "\(json.Marshal(activitiesOf[name]))[System.EventID]"}, step]
			}
		}, else: [{ocsf: "base_event", map: {common, activity_id: 0, actor: subject}}]},
	]
}

let decode = [
	{let: record: #"($text matches `^\s*\{` ? parse_json($text) : $text matches `^\s*<(Event|\?xml)` ? parse_winlog($text) : null) ?? null"#},
	{if: "$record == null", then: [{set: message: "$text"}], else: [
		{if: "syslog == null", then: [{replace: "$record"}], else: [{merge: "$record"}]},
	]},
]

// The shippers' JSON gets the shape of the XML, so that one mapping serves all three.
let fromWinlogbeat = [{rename: {
	"System.Provider.Name": "winlog.provider_name"
	"System.EventID":       "winlog.event_id"
	"System.EventRecordID": "winlog.record_id"
	"System.Channel":       "winlog.channel"
	"System.Computer":      "winlog.computer_name"
	EventData:              "winlog.event_data"
	UserData:               "winlog.user_data"
}}]

// NXLog puts the event's data beside its header.
let fromNXLog = [
	{replace: "{EventData: this}"},
	{rename: {
		"System.Provider.Name":          "EventData.SourceName"
		"System.EventID":                "EventData.EventID"
		"System.EventRecordID":          "EventData.RecordNumber"
		"System.Channel":                "EventData.Channel"
		"System.Computer":               "EventData.Hostname"
		"System.Keywords":               "EventData.Keywords"
		"System.TimeCreated.SystemTime": "EventData.TimeCreated"
		message:                         "EventData.Message"
		syslog:                          "EventData.syslog"
	}},
	{drop: ["EventData.source_type"]},
]

// For each provider, the mappings that its events take, with each event's activity in that mapping's class.
let events = {
	"Microsoft-Windows-Security-Auditing": {
		logon: {"4624": 1, "4625": 1, "4634": 2, "4647": 2}
		explicit_logon: "4648": 1
		ntlm: "4776":           1
		kerberos: {"4768": 3, "4769": 4, "4770": 5, "4771": 6}
		privileges: "4672": 1
		account: {
			"4720": 1, "4722": 2, "4723": 3, "4724": 4, "4725": 5, "4726": 6, "4740": 9, "4767": 12, "4738": 99, "4781": 99
			"4741": 1, "4743": 6, "4742": 99 // of computers
		}
		// Each has one event for global, one for local and one for universal groups.
		group: {
			"4728": 3, "4732": 3, "4756": 3
			"4729": 4, "4733": 4, "4757": 4
			"4730": 5, "4734": 5, "4758": 5
			"4727": 6, "4731": 6, "4754": 6
			"4737": 99, "4735": 99, "4755": 99
		}
		process_start: "4688": 1
		process_exit: "4689":  2
		service: "4697":       1
		task: {"4698": 1, "4702": 2, "4699": 3, "4700": 4, "4701": 5}
		object: {"4656": 1, "4661": 1, "4662": 1, "4663": 1}
		directory: {"5137": 1, "5136": 3, "5141": 4, "5139": 5}
		registry: "4657": 3
		share: {"5140": 99, "5145": 2}
		firewall: {"5156": 1, "5152": 5, "5157": 5, "5154": 7, "5158": 99}
	}
	"Microsoft-Windows-Eventlog": log: {"1102": 1, "104": 1, "1100": 7}
	"Service Control Manager": service: "7045":     1
	"Microsoft-Windows-PowerShell": script: "4104": 1
	"Microsoft-Windows-Sysmon": {
		launch: "1":    1
		terminate: "5": 2
		access: {"10": 3, "8": 4}
		connection: "3": 1
		driver: "6":     1
		module: "7":     1
		file: {"11": 1, "15": 1, "29": 1, "23": 4, "26": 4, "2": 6}
		pipe: {"17": 1, "18": 14}
		disk: "9": 2
		// Event 12 is a creation unless its EventType says otherwise, and may be about a value.
		registry_change: {"12": 1, "13": 2, "14": 5}
		dns: "22": 2
	}
}
let mappingOf = {for provider, mappings in events for name, ids in mappings for id, _ in ids {(provider): (id): name}}
let activitiesOf = {for mappings in events {mappings}}

// Windows writes "-" where it has no value.
let given = {
	for name in ["SubjectUserName", "SubjectDomainName", "TargetUserName", "TargetDomainName", "MemberName", "ProcessName",
		"WorkstationName", "Workstation", "LogonProcessName", "SourceHostname", "DestinationHostname", "ParentImage",
		"ParentCommandLine", "StartFunction", "Company", "Description", "FileVersion", "OriginalFileName"] {
		(name): "(EventData.\(name) == '-' ? null : EventData.\(name))"
	}
}

let common = {
	// Sysmon's own time is when it happened, and the header's when it was logged. NXLog's EventTime is local.
	time: """
		parse_time(EventData.UtcTime + 'Z') ?? parse_time(System.TimeCreated.SystemTime ?? EventData.EventTime) ??
		this['@timestamp'] ?? syslog.timestamp ?? now()
		"""
	severity_id: 1
	message:     "message ?? RenderingInfo.Message"
	device: {hostname: "System.Computer", type_id: 0, os: {name: value: "Windows", type_id: 100}}
	metadata: {
		product: {name: "System.Provider.Name == 'Microsoft-Windows-Sysmon' ? 'Sysmon' : 'Windows'", vendor_name: value: "Microsoft"}
		event_code:         "System.EventID"
		log_name:           "System.Channel"
		log_provider:       "System.Provider.Name"
		original_event_uid: "System.EventRecordID"
		original_time:      "EventData.UtcTime ?? System.TimeCreated.SystemTime ?? EventData.EventTime"
	}
}

// An event that has a mapping.
let mapped = {otherwise: "base_event", map: {common, activity_id: *"$activity" | string}}

// The file whose path is the expression #path, and a process that runs it.
let fileAt = {#path: string, path: #path, name: #"split(\#(#path), `\`)[-1]"#, type_id: *1 | int}
let running = {#image: string, name: file.name, file: fileAt & {#path: #image}}

// https://learn.microsoft.com/windows/security/threat-protection/auditing/event-4624, and so on for each id.
let security = {
	logon: mapped & {ocsf: "authentication", map: {
		attempt
		actor: {subject, process: caller}
		// A failure has the null SID, which stands for the user if it has no name either.
		user: uid: "EventData.TargetUserSid"
		session: uid: "EventData.TargetLogonId"
		dst_endpoint: hostname: "System.Computer"
		// OCSF has Windows' numbers, except for System.
		logon_type_id:    "int(EventData.LogonType) == 0 ? 1 : EventData.LogonType"
		auth_protocol_id: "EventData.AuthenticationPackageName == null ? null : {NTLM: 1, Kerberos: 2}[EventData.AuthenticationPackageName] ?? 99"
		auth_protocol:    "EventData.AuthenticationPackageName"
	}}
	explicit_logon: mapped & {ocsf: "authentication", map: {
		attempt
		actor: {subject, process: caller}
		dst_endpoint: hostname: "EventData.TargetServerName"
	}}
	ntlm: mapped & {ocsf: "authentication", map: {
		attempt
		auth_protocol_id: 1
		dst_endpoint: hostname: "System.Computer"
	}}
	kerberos: mapped & {ocsf: "authentication", map: {
		attempt
		auth_protocol_id: 2
		user: uid: "EventData.TargetSid"
		service: {name: "EventData.ServiceName", uid: "EventData.ServiceSid"}
		dst_endpoint: hostname: "System.Computer"
	}}
	privileges: mapped & {ocsf: "authorize_session", map: {
		subject
		status_id:  1
		privileges: #"split(replace_regex(trim(EventData.PrivilegeList), `\s+`, ' '), ' ')"#
	}}
	account: mapped & {ocsf: "account_change", map: {
		change
		user: {name: "EventData.TargetUserName ?? EventData.OldTargetUserName", uid: "EventData.TargetSid"}
		// A lockout has the computer that caused it in the place of the domain.
		user: domain:       "$activity == 9 ? null : \(given.TargetDomainName)"
		src_endpoint: name: "$activity == 9 ? \(given.TargetDomainName) : null"
		user_result: name:  "EventData.NewTargetUserName"
	}}
	group: mapped & {ocsf: "group_management", map: {
		change
		group: {name: "EventData.TargetUserName", domain: given.TargetDomainName, uid: "EventData.TargetSid"}
		user: {name: given.MemberName, uid: "EventData.MemberSid"}
	}}
	process_start: mapped & {ocsf: "process_activity", map: {
		let parent = running & {#image: "EventData.ParentProcessName", pid: "int(EventData.ProcessId)"}
		actor: {subject, process: parent}
		process: running & {
			#image:   "EventData.NewProcessName"
			pid:      "int(EventData.NewProcessId)"
			cmd_line: "EventData.CommandLine"
			user: {name: given.TargetUserName, domain: given.TargetDomainName}
			parent_process: parent
			integrity_id:   "{'S-1-16-0': 1, 'S-1-16-4096': 2, 'S-1-16-8192': 3, 'S-1-16-12288': 4, 'S-1-16-16384': 5, 'S-1-16-20480': 6}[EventData.MandatoryLabel]"
		}
	}}
	process_exit: mapped & {ocsf: "process_activity", map: {
		actor:     subject
		process:   caller
		exit_code: "int(EventData.Status)"
	}}
	service: mapped & {ocsf: "win/windows_service_activity", map: {
		// The Service Control Manager names the user only in the header.
		actor: {
			user: {name: given.SubjectUserName, domain: given.SubjectDomainName}
			user: uid: "EventData.SubjectUserSid ?? System.Security.UserID ?? EventData.UserID ?? winlog.user.identifier"
			app_name: value: "Service Control Manager"
		}
		win_service: {
			name:               "EventData.ServiceName"
			cmd_line:           "EventData.ServiceFileName ?? EventData.ImagePath"
			service_start_name: "EventData.ServiceAccount ?? EventData.AccountName"
			service_start_type_id: """
				(int(EventData.ServiceStartType) + 1) ??
				{'boot start': 1, 'system start': 2, 'auto start': 3, 'demand start': 4, disabled: 5}[EventData.StartType]
				"""
		}
	}}
	task: mapped & {ocsf: "scheduled_job_activity", map: {
		actor: subject
		job: name: "EventData.TaskName"
	}}
	object: mapped & {ocsf: "win/windows_resource_activity", map: {
		status_id: outcome
		actor: {subject, process: caller}
		win_resource: {
			name:     "EventData.ObjectName"
			uid:      "EventData.HandleId"
			svc_name: "EventData.ObjectServer"
			type_id:  "{Directory: 1, Event: 2, Timer: 3, Device: 4, Mutant: 5, File: 7, Token: 8, Thread: 9, Section: 10, Key: 25, Process: 20}[EventData.ObjectType] ?? 99"
			type:     "EventData.ObjectType"
		}
	}}
	directory: mapped & {ocsf: "entity_management", map: {
		status_id: outcome
		actor:     subject
		entity: {name: "EventData.ObjectDN ?? EventData.NewObjectDN", uid: "EventData.ObjectGUID", type_id: 99, type: "EventData.ObjectClass"}
	}}
	registry: mapped & {ocsf: "win/registry_value_activity", map: {
		activity_id: "{'%%1904': 2, '%%1906': 4}[EventData.OperationType] ?? $activity"
		actor: {subject, process: caller}
		reg_value: {path: #"EventData.ObjectName + `\` + EventData.ObjectValueName"#, name: "EventData.ObjectValueName", data: "EventData.NewValue"}
	}}
	share: mapped & {ocsf: "smb_activity", map: {
		activity_name: "$activity == 99 ? 'Share Access' : null"
		status_id:     outcome
		actor:         subject
		src_endpoint:  client
		dst_endpoint: hostname: "System.Computer"
		share: "EventData.ShareName"
		file: fileAt & {#path: "EventData.RelativeTargetName", type_id: 0}
	}}
	firewall: mapped & {ocsf: "network_activity", map: {
		activity_name:  "$activity == 99 ? 'Bind' : null"
		action_id:      "$activity == 5 ? 2 : 1"
		disposition_id: "$activity == 5 ? 2 : 1"
		// In NXLog's JSON, ProcessID is the header's.
		actor: process: running & {
			#image: "EventData.Application"
			pid:    "EventData.ProcessId ?? (EventData.SourceModuleType == null ? EventData.ProcessID : null)"
		}
		src_endpoint: {ip: "EventData.SourceAddress", port: "EventData.SourcePort"}
		dst_endpoint: {ip: "EventData.DestAddress", port: "EventData.DestPort"}
		connection_info: {
			direction_id: "{'%%14592': 1, Inbound: 1, '%%14593': 2, Outbound: 2}[EventData.Direction] ?? 0"
			protocol_num: "EventData.Protocol"
		}
	}}
	log: mapped & {ocsf: "event_log_actvity", map: {
		actor: user: {
			name:   "UserData.SubjectUserName ?? EventData.SubjectUserName"
			domain: "UserData.SubjectDomainName ?? EventData.SubjectDomainName"
			uid:    "UserData.SubjectUserSid ?? EventData.SubjectUserSid"
		}
		// Event 104 stands in the System log, whichever log it is about.
		log_name:    "UserData.Channel ?? (System.Channel == 'System' ? null : System.Channel)"
		log_type_id: 1
	}}
	script: mapped & {ocsf: "script_activity", map: {
		actor: {
			user: uid:       "System.Security.UserID ?? EventData.UserID ?? winlog.user.identifier"
			app_name: value: "PowerShell"
		}
		script: {
			type_id: 2
			uid:     "EventData.ScriptBlockId"
			script_content: {"value": "EventData.ScriptBlockText", is_truncated: "int(EventData.MessageTotal) > 1"}
			file: fileAt & {#path: "EventData.Path"}
		}
	}}
}

// Who asked for what the event reports, and with which program.
let subject = {
	user: {name: given.SubjectUserName, domain: given.SubjectDomainName}
	user: uid:    "EventData.SubjectUserSid == 'S-1-0-0' ? null : EventData.SubjectUserSid"
	session: uid: "EventData.SubjectLogonId == '0x0' ? null : EventData.SubjectLogonId"
}
let caller = running & {#image: given.ProcessName, pid: "int(EventData.ProcessId) == 0 ? null : int(EventData.ProcessId)"}

let client = {
	ip:   "EventData.IpAddress startsWith '::ffff:' ? slice(EventData.IpAddress, 7) : EventData.IpAddress"
	port: "EventData.IpPort == '0' ? null : EventData.IpPort"
	name: "\(given.WorkstationName) ?? \(given.Workstation)"
}

// Each shipper has its own way to say Audit Failure.
let failed = """
	(System.Keywords == '0x8010000000000000' or EventData.EventType == 'AUDIT_FAILURE' or
	event.outcome == 'failure' or winlog.keywords contains 'Audit Failure')
	"""
let outcome = "\(failed) ? 2 : 1"

let attempt = {
	user: {name: given.TargetUserName, domain: given.TargetDomainName}
	src_endpoint:  client
	status_id:     "string(System.EventID) in ['4625', '4771'] or (int(EventData.Status) ?? 0) != 0 or \(failed) ? 2 : 1"
	status_code:   "EventData.Status"
	status_detail: "\(json.Marshal(reasons))[lower((int(EventData.SubStatus) ?? 0) != 0 ? EventData.SubStatus : EventData.Status)]"
}
let reasons = {
	"0xc0000064": "No such user", "0x6":          "No such user"
	"0xc000006a": "Wrong password", "0x18":       "Wrong password"
	"0xc0000071": "Password expired", "0x17":     "Password expired"
	"0xc0000072": "Account disabled", "0x12":     "Account disabled, expired or locked"
	"0xc0000193": "Account expired", "0xc0000234": "Account locked"
	"0xc000006d": "Wrong user name or password"
	"0xc000015b": "Logon type not granted"
}

let change = {
	activity_name: "$activity == 99 ? 'Change' : null"
	status_id:     outcome
	actor:         subject
}

// https://learn.microsoft.com/sysinternals/downloads/sysmon#events
let sysmon = {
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
			user: qualified & {#name: "EventData.User"}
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
		connection_info: {direction_id: "bool(EventData.Initiated) ? 2 : 1", protocol_name: "EventData.Protocol"}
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
		status_id:   "int(EventData.QueryStatus) == 0 ? 1 : 2"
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
let acting = {process: image, user: qualified & {#name: "EventData.User"}}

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
