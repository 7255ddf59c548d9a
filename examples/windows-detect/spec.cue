// Sigma rules on Windows events. A grave match is an alert at once. Failed logons are one only when an address
// has three in five minutes, by the events' own times.
name: "windows-detect"

sources: windows: {driver: "file", path: "examples/windows-detect/events.json"}

pipelines: detect: [
	{from: "windows"},
	{sigma: ["rules/*.yml"]},
	{fork: [
		{where: "rule.level >= 'high'"},
		{select: {title: "rule.title", author: "rule.author", host: "event.Computer", command: "event.CommandLine"}},
		{to: "alerts"},
	]},
	{where: "'attack.t1110' in rule.tags"},
	{select: {title: "rule.title", author: "rule.author", address: "event.IpAddress", time: "event.TimeCreated"}},
	{summarize: failures: "count()", by: ["title", "author", "address"], every: "5m", time: "time"},
	{where: "failures >= 3"},
	{to: "alerts"},
]

sinks: alerts: driver: "stdout"

_process: {Channel: "Microsoft-Windows-Sysmon/Operational", EventID: 1, Computer: "ws-7", Image: #"C:\Windows\PowerShell.exe"#}

tests: "an encoded command is an alert, unless the inventory agent runs it": {
	input: [
		{source: "windows", message: {_process, CommandLine: "powershell /ENC aQBkAA=="}},
		{source: "windows", message: {_process, CommandLine: "powershell -enc aQBkAA==", ParentImage: #"C:\Program Files\Inventory\agent.exe"#}},
		{source: "windows", message: {_process, CommandLine: "powershell -File backup.ps1"}},
	]
	expect: alerts: [{title: "PowerShell with an encoded command", author: "pipec examples", host: "ws-7", command: "powershell /ENC aQBkAA=="}]
}

tests: "only three failures from outside within one window are an alert": {
	input: [
		for address, minutes in {"203.0.113.9": [0, 1, 4], "198.51.100.4": [3, 4, 5], "10.1.2.3": [0, 1, 2]}
		for minute in minutes {
			source: "windows"
			message: {Channel: "Security", EventID: 4625, LogonType: 3, IpAddress: address, TimeCreated: "2026-03-04T05:0\(minute):00Z"}
		},
	]
	expect: alerts: [{address: "203.0.113.9", failures: 3, window: {start: "2026-03-04T05:00:00Z", ...}, ...}]
}
