package ready

import "encoding/json"

// The Linux audit log, raw or enriched. Each record is an event, with its line in `raw_data`. The records of one
// system call share `metadata.correlation_uid`.
// Types and fields: https://github.com/linux-audit/audit-documentation, under specs/messages and specs/fields.
ocsf: auditd: {
	format: *"lines" | string
	steps: [
		(_ocsfHeader & {"format": format}).steps,
		{set: audit: "parse_audit($text) ?? null"},
		{switch: kinds.class, cases: {
			for name, step in mappings {(name): [{let: activity: kinds.activity[name]}, step]}
		}, else: [{ocsf: "base_event", map: {common, activity_id: 0, actor: process: subject, message: commandLine}}]},
	]
}

// The types of record that take each mapping, with their activities in its class.
let kinds = _ocsfKinds & {of: "audit.type", classes: {
	authentication: {
		USER_AUTH: 1, USER_LOGIN: 1, USER_ERR: 1, USER_LOGOUT: 2, USER_END: 2
		// The steps that PAM takes around a login.
		USER_ACCT: 99, USER_START: 99, CRED_ACQ: 99, CRED_REFR: 99, CRED_DISP: 99
	}
	account: {ADD_USER: 1, USER_CHAUTHTOK: 3, DEL_USER: 6, ACCT_LOCK: 9, ACCT_UNLOCK: 12, USER_MGMT: 99}
	group: {DEL_GROUP: 5, ADD_GROUP: 6, GRP_MGMT: 99, GRP_CHAUTHTOK: 99}
	service: {SERVICE_START: 3, SERVICE_STOP: 4}
	daemon: {DAEMON_ROTATE: 5, DAEMON_START: 6, DAEMON_END: 7, DAEMON_ABORT: 7}
	command: USER_CMD: 1
	crash: ANOM_ABEND: 2
	syscall: SYSCALL:  4
}}

// The numbers of execve and execveat on x86-64, i386, AArch64, ARM, ppc64le and s390x.
let execs = {
	c000003e: ["59", "322"], "40000003": ["11", "358"], c00000b7: ["221", "281"]
	"40000028": ["11", "387"], c0000015: ["11", "362"], "80000016": ["11", "354"]
}
let isExec = "audit.SYSCALL in ['execve', 'execveat'] or audit.syscall in (\(json.Marshal(execs))[audit.arch] ?? [])"

// A command line comes in records of its own, which name no process.
let commandLine = #"audit.argc == null ? audit.proctitle : join(map(filter(to_pairs(audit), #[0] matches `^a\d+(\[\d+\])?$`), #[1]), ' ')"#

// An id of 2³²-1 is not set, as for a daemon that nobody logged in to.
let ifSet = {for id in ["auid", "ses", "msg.id"] {(id): "audit.\(id) == '4294967295' ? null : audit.\(id)"}}

let common = {
	(_ocsfTime & {own: "from_epoch(float(audit.time), 's')", envelope: "syslog.timestamp"}).map
	severity_id: 1
	status_id:   "{yes: 1, success: 1, '1': 1, no: 2, failed: 2, '0': 2}[audit.success ?? audit.msg.res ?? audit.res]"
	raw_data:    "$text"
	device: {hostname: "audit.node ?? syslog.host", type_id: 0, os: {name: value: "Linux", type_id: 200}}
	metadata: {
		product: {name: value: "auditd", vendor_name: value: "Linux"}
		event_code:      "audit.type"
		correlation_uid: "audit.time + ':' + audit.serial"
		original_time:   "audit.time"
		sequence:        "audit.serial"
		labels:          "split(audit.key, ',')"
	}
	// The actor is the user who logged in (auid), even after su or sudo.
	actor: {
		user: {uid: ifSet.auid, name: "audit.AUID == 'unset' ? null : audit.AUID"}
		session: {uid: ifSet.ses, terminal: "audit.tty ?? audit.msg.terminal"}
	}
}

// The process that the record is about.
let subject = {
	pid:  "audit.pid"
	name: "audit.comm ?? audit.msg.comm ?? split(audit.msg.exe, '/')[-1]"
	file: {path: "audit.exe ?? audit.msg.exe", name: "split(audit.exe ?? audit.msg.exe, '/')[-1]", type_id: 1}
	user: {uid: "audit.uid", name: "audit.UID"}
}

// What a program reports about a user or a group.
let report = {
	activity_name: "$activity == 99 ? audit.type : null"
	actor: process: subject
	src_endpoint: {ip: "audit.msg.addr", hostname: "audit.msg.hostname == audit.msg.addr ? null : audit.msg.hostname"}
}

// Programs write these where they have no user's name.
let noName = "['?', '(unknown)', '(unknown user)', '(invalid user)', 'unset']"
let target = {
	name: "((audit.msg.acct ?? audit.ID) in \(noName) ? null : audit.msg.acct ?? audit.ID)"
	uid:  "(\(ifSet."msg.id"))"
}

let mapped = {otherwise: "base_event", map: {common, activity_id: *"$activity" | int}}

// These classes need a device, and the log names its host only if auditd has a name_format.
let system = mapped & {map: device: name: "(audit.node ?? syslog.host) == null ? 'unknown' : null"}

let mappings = {
	authentication: mapped & {ocsf: "authentication", map: {
		report
		user: (_ocsfLogonUser & {who: target.name, id: target.uid}).map
		service: name:          "split(audit.msg.exe, '/')[-1]"
		dst_endpoint: hostname: "audit.node ?? syslog.host"
	}}
	account: mapped & {ocsf: "account_change", map: {report, user: target}}
	group: mapped & {ocsf: "group_management", map: {
		report
		group: {name: "audit.msg.grp ?? audit.msg.acct ?? audit.ID", uid: ifSet."msg.id"}
	}}
	service: mapped & {ocsf: "application_lifecycle", map: {actor: process: subject, app: name: "audit.msg.unit"}}
	daemon: mapped & {ocsf: "event_log_actvity", map: {actor: process: subject, log_name: value: "audit"}}

	// sudo reports the command that it is about to run.
	command: system & {ocsf: "process_activity", map: {
		actor: process: subject
		process: {pid: "audit.pid", cmd_line: "audit.msg.cmd", working_directory: "audit.msg.cwd"}
	}}
	crash: system & {ocsf: "process_activity", map: {actor: process: pid: "audit.pid", process: subject}}
	syscall: {
		if: isExec
		then: [system & {ocsf: "process_activity", map: {
			activity_id:    1
			launch_type_id: 3
			status_code:    "audit.exit"
			actor: process: pid: "audit.ppid"
			process: {subject, parent_process: pid: "audit.ppid"}
		}}]
		else: [system & {ocsf: "kernel_activity", map: {
			status_code: "audit.exit"
			actor: process: {subject, parent_process: pid: "audit.ppid"}
			kernel: {name: "audit.SYSCALL ?? audit.syscall", system_call: "audit.SYSCALL", type_id: 2}
		}}]
	}
}
