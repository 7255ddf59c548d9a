sources: logs: {
	driver: "kafka"
	brokers: [{env: "KAFKA_BROKER", default: "localhost:9092"}]
	topics: ["logs"]
	group:       "\(name)-\(_stage)"
	source_type: "app"
}
