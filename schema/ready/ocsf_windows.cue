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
		{switch: "\(json.Marshal(mappingOf))[\(providerName)][System.EventID]", cases: {
			for name, step in {_windowsSecurity, _windowsSysmon} {
				(name): [{let: activity: "\(json.Marshal(activitiesOf[name]))[System.EventID]"}, step]
			}
		}, else: [{ocsf: "base_event", map: {_windows.common, activity_id: 0, actor: _windows.subject}}]},
	]
}

// A shipper may leave out the provider. These channels tell it.
let providerName = """
	System.Provider.Name ?? (System.Channel == 'Security' and string(System.EventID) in ['1100', '1102'] ? 'Microsoft-Windows-Eventlog' : {
		Security: 'Microsoft-Windows-Security-Auditing',
		'Microsoft-Windows-Sysmon/Operational': 'Microsoft-Windows-Sysmon',
		'Microsoft-Windows-PowerShell/Operational': 'Microsoft-Windows-PowerShell'
	}[System.Channel])
	"""

let decode = [
	{let: record: #"($text matches `^\s*\{` ? parse_json($text) : $text matches `^\s*<(Event|\?xml)` ? parse_winlog($text) : null) ?? null"#},
	{if: "$record != null", then: [{merge: "$record"}], else: [{set: message: "$text"}]},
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
			"4741": 1, "4743": 6, "4742": 99         // of computers
		}
		// Each has one event for global, one for local and one for universal groups.
		group: {
			"4728": 3, "4732":  3, "4756":  3
			"4729": 4, "4733":  4, "4757":  4
			"4730": 5, "4734":  5, "4758":  5
			"4727": 6, "4731":  6, "4754":  6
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

// What the mappings share.
_windows: {
	// Windows writes "-" where it has no value.
	given: {
		for name in ["SubjectUserName", "SubjectDomainName", "TargetUserName", "TargetDomainName", "MemberName", "ProcessName",
			"WorkstationName", "Workstation", "LogonProcessName", "SourceHostname", "DestinationHostname", "ParentImage",
			"ParentCommandLine", "StartFunction", "Company", "Description", "FileVersion", "OriginalFileName", "User"] {
			(name): "(EventData.\(name) == '-' ? null : EventData.\(name))"
		}
	}

	common: {
		// Sysmon's own time is when it happened, and the header's when it was logged. NXLog's EventTime is local.
		(_ocsfTime & {envelope: "syslog.timestamp", own: """
			parse_time(EventData.UtcTime + 'Z') ?? parse_time(System.TimeCreated.SystemTime) ??
			parse_time(EventData.EventTime + \(_ocsfHeaderOffset)) ?? parse_time(EventData.EventTime) ?? parse_time(this['@timestamp'])
			"""}).map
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
	mapped: {otherwise: "base_event", map: {common, activity_id: *"$activity" | string}}

	// The file whose path is the expression #path, and a process that runs it.
	fileAt: {#path: string, path: #path, name: #"split(\#(#path), `\`)[-1]"#, type_id: *1 | int}
	running: {#image: string, name: file.name, file: fileAt & {#path: #image}}

	// Who asked for what the event reports.
	subject: {
		user: {name: given.SubjectUserName, domain: given.SubjectDomainName}
		user: uid:    "EventData.SubjectUserSid == 'S-1-0-0' ? null : EventData.SubjectUserSid"
		session: uid: "EventData.SubjectLogonId == '0x0' ? null : EventData.SubjectLogonId"
	}
}
