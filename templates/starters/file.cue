// Add watch: "10s" to follow the files as they grow.
sources: logs: {driver: "file", path: {env: "LOGS", default: "sample.ndjson"}, source_type: "app"}
