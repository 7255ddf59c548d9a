// Shares events between two indexers. If both are down, a disk buffer keeps the archive going.
name: "splunk-load-balance"

sources: logs: {driver: "file", path: {env: "LOGS"}, watch: "10s", source_type: "app"}

topics: logs: {}

pipelines: {
	ingest: [{from: "logs"}, {publish: "logs"}]
	archive: [{subscribe: "logs"}, {to: "archive"}]
	siem: [{subscribe: "logs", buffer: "disk", max_disk: 20Gi}, {load_balance: ["INDEXER_1", "INDEXER_2"]}]
}

sinks: archive: {driver: "store", path: "out/archive"}
for indexer in ["INDEXER_1", "INDEXER_2"] {
	sinks: (indexer): {driver: "splunk_hec", url: {env: indexer}, token: secret: "HEC_TOKEN", index: "main"}
}

tests: "the archive gets everything": {
	input: [
		{source: "logs", message: n: 1},
	]
	expect: archive: [
		{n: 1, source_type: "app"},
	]
}
