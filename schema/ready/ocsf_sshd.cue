package ready

import (
	"encoding/json"
	"strings"
)

// OpenSSH's server: logins as Authentication, and connections as SSH Activity. The text stays whole in `message`.
// The messages are those of auth.c and packet.c in https://github.com/openssh/openssh-portable, and of pam_unix.
ocsf: sshd: {
	format: *"lines" | string
	steps: [
		(_ocsfHeader & {"format": format}).steps,
		// The journald source has its own names for the header's fields.
		if format == "json" {rename: {"syslog.app": "identifier", "syslog.host": "host", "syslog.timestamp": "time", "syslog.procid": "fields._PID"}},
		{let: {
			// auth.log has the lines of other programs too.
			is_sshd: "(syslog.app ?? 'sshd') contains 'ssh'"
			wrapper: "parse_grok($is_sshd ? $text : null, `\(prefixes)`)"
			line:    "parse_grok($wrapper.text, \(patterns))"
			kind:    "\(json.Marshal(kinds))[$line.event]"
		}},
		{if: "$kind.logon != null", then: [authentication], else: [
			{if: "$kind != null", then: [sshActivity], else: [{ocsf: "base_event", map: common & {activity_id: 0}}]},
		]},
	]
}

// What syslog daemons and sshd put before a message.
let prefixes = #"\A\s*(?:(?:\S+ )?sshd[\w-]*\[\d+\]: )?(?:\[ID \d+ \S+\] )?(?:message repeated (?<count>\d+) times: \[ ?)?(?:error: |fatal: )?(?<text>.*)"#

// A client chooses its user name, which may look like the rest of a message. So each pattern holds from the start, and
// the name takes all that it can: the address is the last one. Where more of the client's text follows the address, such as
// a certificate's id, a colon comes first. sshd cuts a name at its first colon, so there the name is `[^:]*`.
let messages = [
	#"(?<event>Accepted|Failed) (?<method>password|none) for \#(invalid)(?<user>.*) from \#(peer) ssh2\#(end)"#,
	#"(?<event>Accepted|Failed|Partial|Postponed) (?<method>[^ /]+)\S* for \#(invalid)(?<user>[^:]*) from \#(peer)(?: ssh\d)?(?:: \S+ (?<key>[^\s,]+)|: |\#(end))"#,
	#"(?<event>Invalid user) (?<user>.*) from \#(peer)\#(end)"#,
	#"(?<event>maximum authentication attempts exceeded) for \#(invalid)(?<user>.*) from \#(peer) ssh\d\#(end)"#,
	#"User (?<user>\S+)(?: from \#(peer))? (?<event>not allowed) because (?<reason>.*)"#,
	#"\#(pam)(?<event>session opened|session closed) for user (?<user>[^\s(]+)(?:\(uid=(?<uid>\d+)\))?"#,
	#"\#(pam)(?<event>authentication failure); logname=\S* uid=\d+ euid=\d+ tty=\S* ruser=\S* rhost=(?<peer>\S*)(?: +user=(?<user>.*\S))?"#,
	#"PAM: (?<event>[Aa]uthentication (?:failure|error)) for \#(invalid)(?<user>[^:]*) from \#(peer)(?: via \S+)?\#(end)"#,
	#"(?<event>Received disconnect) from (?<peer>\S+?)(?: port (?<port>\d+))?: ?\d+: (?<reason>.*?)\#(end)"#,
	#"(?<event>Connection closed|Connection reset|Disconnected) (?:by|from) \#(peer)\#(end)"#,
	#"(?<event>Connection closed|Connection reset|Disconnected) (?:by|from) \#(stage)(?<user>.*) (?<peer>\S+) port (?<port>\d+)\#(end)"#,
	#"(?<event>Disconnecting|Unable to negotiate) (?:with )?(?:\#(stage)(?<user>[^:]*) )?(?<peer>\S+) port (?<port>\d+): (?<reason>.*?)\#(end)"#,
	#"(?<event>Connection) from \#(peer)(?: on (?<local>\S+) port (?<local_port>\d+)|\#(end))"#,
	#"(?<event>banner exchange|ssh_dispatch_run_fatal): Connection from (?:\#(stage)(?<user>[^:]*) )?(?<peer>\S+) port (?<port>\d+): (?<reason>.*?)\#(end)"#,
	#"(?<event>Did not receive identification|Bad protocol version|ROOT LOGIN REFUSED).* (?:from|FROM) \#(peer)\#(end)"#,
	#"(?<event>Timeout before authentication) for (?:connection from )?\#(peer)"#,
	#"(?<event>Server listening) on (?<local>\S+) port (?<local_port>\d+)"#,
]
let patterns = strings.Join([for message in messages {"`\\A\(message)`"}], ", ")
let peer = #"(?<peer>[^\s\]]*[^\s\]:])(?: port (?<port>\d+))?"#
let invalid = #"(?:(?<reason>invalid user|illegal user) )?"#
let stage = #"(?:authenticating |invalid |illegal )? ?user "#
let pam = #"(?:pam_\w+\(sshd:\w+\): )?"#
let end = #"(?: \[preauth\])? ?\]?\s*\z"#

// Each event's activity in Authentication (logon) or in SSH Activity (connection), and its status.
let kinds = {
	for event in ["Failed", "Invalid user", "not allowed", "maximum authentication attempts exceeded",
		"authentication failure", "authentication error", "Authentication failure", "Authentication error"] {
		(event): {logon: 1, status: 2}
	}
	for event in ["Unable to negotiate", "banner exchange", "ssh_dispatch_run_fatal", "Did not receive identification",
		"Bad protocol version", "Timeout before authentication"] {
		(event): {connection: 4, status: 2}
	}
	for event in ["Received disconnect", "Connection closed", "Disconnected", "Disconnecting"] {
		(event): connection: 2
	}
	Accepted: {logon: 1, status: 1}
	// These are steps of a login whose result has a line of its own.
	Partial: logon:   6
	Postponed: logon: 6
	"session opened": {logon: 99, status: 1}
	"session closed": {logon: 2, status: 1}
	Connection: connection:         1
	"Connection reset": connection: 3
	"ROOT LOGIN REFUSED": {connection: 5, status: 2}
	"Server listening": connection: 7
}

let common = {
	(_ocsfTime & {own: "syslog.timestamp"}).map
	severity_id: 1
	message:     "$text"
	count:       "$wrapper.count"
	device: {hostname: "syslog.host", type_id: 1}
	metadata: {
		product: {name: value: "OpenSSH", vendor_name: value: "OpenBSD"}
		event_code:   "$line.event"
		log_provider: "syslog.app"
	}
}

let endpoints = {
	status_id:     "$kind.status"
	status_detail: "$line.reason"
	src_endpoint: {
		ip:       "$line.peer"
		hostname: #"$line.peer matches `^[\d.]*[A-Za-z_-][\w.-]*$` ? $line.peer : null"#
		port:     "$line.port"
	}
	dst_endpoint: {hostname: "syslog.host", ip: "$line.local", port: "$line.local_port"}
	actor: process: pid: "syslog.procid"
}

let authentication = {ocsf: "authentication", otherwise: "base_event", map: {
	common
	endpoints
	activity_id:   "$kind.logon"
	activity_name: "$kind.logon == 99 ? 'Session Opened' : null"
	user: (_ocsfLogonUser & {who: "$line.user", id: "$line.uid"}).map
	service: name: value: "sshd"
	session: credential_uid: "$line.key"
	auth_protocol_id: "$line.method == null ? null : 99"
	auth_protocol:    "$line.method"
	is_remote:        true
}}

let sshActivity = {ocsf: "ssh_activity", otherwise: "base_event", map: {
	common
	endpoints
	activity_id: "$kind.connection"
	actor: user: name: "$line.user"
}}
