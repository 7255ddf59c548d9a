package ready

// nginx's access log in the combined format, with any fields after it, and its error log.
ocsf: nginx: {
	format: *"lines" | string
	steps: [
		(_ocsfHeader & {"format": format}).steps,
		{merge: "parse_regex($text, `\(accessLine)`)"},
		{if: "status != null", then: [
			{ocsf: "http_activity", otherwise: "base_event", map: accessLog},
		], else: [
			{merge: "parse_regex($text, `\(errorLine)`) ?? {message: $text}"},
			{merge: "parse_regex(message, `\(context)`)"},
			{let: login: "parse_regex(message, `\(wrongPassword)`)"},
			{switch: "$login != null ? 'login' : request_method != null ? 'http' : level in \(faults) ? 'fault' : null", cases: {
				login: [{ocsf: "authentication", otherwise: "base_event", map: failedLogin}]
				http: [{ocsf: "http_activity", otherwise: "base_event", map: failedRequest}]
				fault: [{ocsf: "application_error", otherwise: "base_event", map: {errorLog, activity_id: 1}}]
			}, else: [{ocsf: "base_event", map: {errorLog, activity_id: 0}}]},
		]},
	]
}

// The captures have the names of nginx's variables. It writes - for an empty one, and \x22 for a quote.
let requestLine = #"(?P<request_method>[A-Z_-]+) (?P<uri>[^ "?]*)(?:\?(?P<args>[^ "]*))? (?P<server_protocol>HTTP/[\d.]+)"#

// The last quoted field is that of the format "main", in the nginx.conf that nginx comes with.
let accessLine = #"^(?:(?P<host>[^ ]+?)(?::(?P<port>\d+))? )??(?P<remote_addr>[^ ]+) - (?:-|(?P<remote_user>[^\[]*)) \[(?P<time_local>[^\]]+)\] "# +
#""(?:\#(requestLine)|(?P<request>[^"]*))" (?P<status>\d+) (?:-|(?P<body_bytes_sent>\d+))"# +
#"(?: "(?:-|(?P<http_referer>[^"]*))" "(?:-|(?P<http_user_agent>[^"]*))")?"# +
#"(?: "(?:-|(?P<http_x_forwarded_for>[\da-f]+[.:][\da-f.:, ]+))")?(?: (?P<extra>.*))?$"#

let errorLine = #"^(?P<time_local>\d{4}/\d\d/\d\d [\d:]+) \[(?P<level>\w+)\] (?P<pid>\d+)#(?P<tid>\d+): (?:\*(?P<connection>\d+) )?(?P<message>.*)$"#

// What nginx adds to an error during a request. The capture `message` shortens the message to the part before that.
let context = #"^(?P<message>.*?), client: (?P<remote_addr>[^ ,]+), server: (?P<server_name>[^ ,]*)"# +
#"(?:, request: "(?:\#(requestLine)|(?P<request>[^"]*))")?(?:, subrequest: "(?P<subrequest>[^"]*)")?"# +
#"(?:, upstream: "(?P<upstream>[^"]*)")?(?:, host: "(?P<host>[^"]*?)(?::(?P<port>\d+))?")?(?:, referrer: "(?P<http_referer>[^"]*)")?(?P<extra>.+)?$"#

let wrongPassword = #"^user "(?P<user>.*?)"(?:: password mismatch| was not found in)"#

let faults = "['warn', 'error', 'crit', 'alert', 'emerg']"

let common = {
	device: {type_id: 1, hostname: "$header.host"}
	metadata: {
		product: {name: value: "nginx", vendor_name: value: "F5"}
		original_time: "time_local"
	}
}

let request = {
	src_endpoint: ip: "remote_addr"
	http_request: {
		http_method: "request_method"
		version:     "server_protocol"
		referrer:    "http_referer"
		url: {path: "uri", query_string: "args", hostname: "host", port: "port"}
	}
}

let knownMethod = "\(_ocsfProtocols.httpActivities)[request_method]"
let activity = {
	activity_id:   "\(knownMethod) ?? (request_method == null ? 0 : 99)"
	activity_name: "\(knownMethod) == null ? request_method : null"
}

let accessLog = {
	common
	request
	activity
	(_ocsfTime & {own: "parse_time(time_local, '%d/%b/%Y:%T %z') ?? parse_time(time_local)", envelope: "$header.timestamp"}).map
	severity_id: 1
	status_id:   "len(status) != 3 ? 0 : int(status) < 400 ? 1 : 2"
	actor: user: name: "remote_user"
	http_request: {user_agent: "http_user_agent", x_forwarded_for: "map(split(http_x_forwarded_for, ','), trim(#))"}
	http_response: {code: "status", body_length: "body_bytes_sent"}
	metadata: log_name: value: "access"
}

let errorLog = {
	common
	(_ocsfTime & {own: "parse_time(time_local + \(_ocsfHeaderOffset), '%Y/%m/%d %T%z') ?? parse_time(time_local, '%Y/%m/%d %T')", envelope: "$header.timestamp"}).map
	severity_id: "{debug: 1, info: 1, notice: 1, warn: 2, error: 3, crit: 4, alert: 5, emerg: 6}[level] ?? 0"
	message:     "message"
	actor: process: pid: "pid"
	metadata: {log_name: "level == null ? null : 'error'", log_level: "level"}
}

let failedRequest = {
	errorLog
	request
	activity
	status_id: "level in ['error', 'crit', 'alert', 'emerg'] ? 2 : null"
	dst_endpoint: name: "server_name"
	connection_info: {direction_id: 1, uid: "connection"}
}

let failedLogin = {
	errorLog
	request
	activity_id:      1
	status_id:        2
	auth_protocol_id: 11
	user: (_ocsfLogonUser & {who: "$login.user"}).map
	dst_endpoint: name: "server_name"
	service: name: value: "nginx"
}
