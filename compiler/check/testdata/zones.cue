sources: berlin: {driver: "file", path: "berlin", timezone: "Europe/Berlin"}
sources: tokyo: {driver: "file", path: "tokyo", timezone: "Asia/Tokyo"}
sinks: out: driver: "stdout"
topics: all: {}
let summary = {summarize: t: "first(t)"}
pipelines: {
	berlin: [{from: "berlin"}, {publish: "all"}]
	tokyo: [{from: "tokyo"}, {publish: "all"}]
	misspelt: [{subscribe: "all"}, {set: t: "parse_time(t, '', 'Europe/Berlim')"}, {to: "out"}] // error unknown-name "Europe/Berlin" → 'Europe/Berlin'
	epoch: [{subscribe: "all"}, summary, {set: n: "to_epoch(t, 's')"}, {to: "out"}] // warning type-mismatch "taken for UTC"
	recent: [{subscribe: "all"}, summary, {where: "t > now()"}, {to: "out"}] // warning type-mismatch "taken for UTC"
	key: [{subscribe: "all"}, summary, {deduplicate: ["t"], within: "1m", time: "t"}, {to: "out"}] // warning type-mismatch "taken for UTC"
	found: [{subscribe: "all"}, {summarize: time: "first(t)"}, {to: "far"}]
	parsed: [{subscribe: "all"}, summary, {where: "parse_time(t, '', 'UTC') > now() and t > t"}, {to: "out"}]
}
sinks: far: {driver: "otlp", url: "https://far"} // warning type-mismatch "taken for UTC"
sources: typed: {driver: "http", listen: "127.0.0.1:8080", anonymous: true}
pipelines: typed: [{from: "typed"}, {to: "out"}]
parsers: idle: timezone: "Asia/Tokyo" // warning unused "has no effect"
parsers: reading: {timezone: "Asia/Tokyo", steps: [{if: "has(t)", then: [{set: t: "parse_time(t)"}]}]}
parsers: relayed: {timezone: "Asia/Tokyo", format: "syslog"}
