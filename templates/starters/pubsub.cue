sources: logs: {driver: "gcp_pubsub", project: env: "PROJECT", subscription: "logs-\(_stage)", source_type: "app"}
