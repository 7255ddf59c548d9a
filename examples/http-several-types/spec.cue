// One endpoint. Most senders name their type in X-Source-Type; the firewall's token can send nothing else.
name: "http-several-types"

sources: web: {
	driver: "http"
	listen: {env: "LISTEN", default: "localhost:8080"}
	tokens: [{secret: "TOKEN"}, {secret: "FIREWALL_TOKEN", source_type: "firewall"}]
}

parsers: firewall: format: "syslog"
parsers: github: steps: [{select: ["action", "sender.login"]}]

pipelines: main: [{from: "web"}, {to: "out"}]

sinks: out: driver: "stdout"

tests: "each label has its parser": {
	input: [
		{source: "web", meta: source_type: "github", message: {action: "created", sender: {login: "bot", id: 7}}},
		{source: "web", meta: source_type: "firewall", message: "<134>1 - fw filter - - - deny"},
	]
	expect: out: [
		{action: "created", sender: login: "bot", source_type: "github"},
		{facility: "local0", severity: "info", host: "fw", app: "filter", message: "deny", source_type: "firewall"},
	]
}
