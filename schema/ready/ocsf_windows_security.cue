package ready

import "encoding/json"

let given = _windows.given
let mapped = _windows.mapped
let fileAt = _windows.fileAt
let running = _windows.running
let subject = _windows.subject

// The mappings of the Security log, and of the few other events that ocsf.windows knows.
// https://learn.microsoft.com/windows/security/threat-protection/auditing/event-4624, and so on for each id.
_windowsSecurity: {
	logon: mapped & {ocsf: "authentication", map: {
		attempt
		actor: {subject, process: caller}
		// A failure has the null SID, which stands for the user if it has no name either.
		user: (_ocsfLogonUser & {who: given.TargetUserName, id: "EventData.TargetUserSid"}).map
		// The class needs a service where it has no destination.
		service: name:          "(System.Computer ?? '') == '' ? 'Windows' : null"
		session: uid:           "EventData.TargetLogonId"
		dst_endpoint: hostname: "System.Computer"
		// OCSF has Windows' numbers, except for System.
		logon_type_id:    "int(EventData.LogonType) == 0 ? 1 : EventData.LogonType"
		auth_protocol_id: "EventData.AuthenticationPackageName == null ? null : {NTLM: 1, Kerberos: 2}[EventData.AuthenticationPackageName] ?? 99"
		auth_protocol:    "EventData.AuthenticationPackageName"
	}}
	explicit_logon: mapped & {ocsf: "authentication", map: {
		attempt
		actor: {subject, process: caller}
		user: (_ocsfLogonUser & {who: given.TargetUserName}).map
		dst_endpoint: hostname: "EventData.TargetServerName"
	}}
	ntlm: mapped & {ocsf: "authentication", map: {
		attempt
		auth_protocol_id: 1
		user: (_ocsfLogonUser & {who: given.TargetUserName}).map
		dst_endpoint: hostname: "System.Computer"
	}}
	kerberos: mapped & {ocsf: "authentication", map: {
		attempt
		auth_protocol_id: 2
		user: (_ocsfLogonUser & {who: given.TargetUserName, id: "EventData.TargetSid"}).map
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
			user: uid:       "EventData.SubjectUserSid ?? System.Security.UserID ?? EventData.UserID ?? winlog.user.identifier"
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

// The process that made the request which the event reports.
let caller = running & {#image: given.ProcessName, pid: "int(EventData.ProcessId) == 0 ? null : int(EventData.ProcessId)"}

let client = {
	ip:   "EventData.IpAddress startsWith '::ffff:' ? slice(EventData.IpAddress, 7) : EventData.IpAddress"
	port: "EventData.IpPort == '0' ? null : EventData.IpPort"
	name: "\(given.WorkstationName) ?? \(given.Workstation)"
}

// Each shipper has its own way to say Audit Failure and Audit Success. NXLog writes the keywords as a signed number.
let failed = """
	(string(System.Keywords) in ['0x8010000000000000', '-9218868437227405312'] or EventData.EventType == 'AUDIT_FAILURE' or
	event.outcome == 'failure' or winlog.keywords contains 'Audit Failure')
	"""
let succeeded = """
	(string(System.Keywords) in ['0x8020000000000000', '-9214364837600034816'] or EventData.EventType == 'AUDIT_SUCCESS' or
	event.outcome == 'success' or winlog.keywords contains 'Audit Success')
	"""
let outcome = "\(failed) ? 2 : \(succeeded) ? 1 : 0"

let attempt = {
	user: domain: given.TargetDomainName
	src_endpoint:  client
	status_id:     """
		string(System.EventID) in ['4625', '4771'] or (int(EventData.Status) ?? 0) != 0 or \(failed) ? 2
		: string(System.EventID) in ['4624', '4634', '4647'] or (int(EventData.Status) ?? 1) == 0 or \(succeeded) ? 1 : 0
		"""
	status_code:   "EventData.Status"
	status_detail: "\(json.Marshal(reasons))[lower((int(EventData.SubStatus) ?? 0) != 0 ? EventData.SubStatus : EventData.Status)]"
}
let reasons = {
	"0xc0000064": "No such user", "0x6":           "No such user"
	"0xc000006a": "Wrong password", "0x18":        "Wrong password"
	"0xc0000071": "Password expired", "0x17":      "Password expired"
	"0xc0000072": "Account disabled", "0x12":      "Account disabled, expired or locked"
	"0xc0000193": "Account expired", "0xc0000234": "Account locked"
	"0xc000006d": "Wrong user name or password"
	"0xc000015b": "Logon type not granted"
}

let change = {
	activity_name: "$activity == 99 ? 'Change' : null"
	status_id:     outcome
	actor:         subject
}
