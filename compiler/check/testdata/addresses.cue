sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, {fork: [{publish: "far"}]}, {load_balance: [for name, _ in sinks {name}]}]
pipelines: b: [{subscribe: "far"}, {to: "a"}]
topics: far: kafka: {brokers: ["PLAINTEXT://kafka:9092"], topic: "far"} // error schema "HOST:PORT"
sinks: a: {driver: "http", url: "https://logs.example.com/in", headers: url: "anything"}
sinks: b: {driver: "http", url: "logs.example.com:8080"} // error schema "start it with"
sinks: c: {driver: "http", url: {env: "URL", default: "https://logs:80800"}} // error schema "65535"
sinks: d: {driver: "http", url: {env: "URL"}}
sinks: e: {driver: "aws_s3", bucket: "logs", endpoint: "minio:9000"} // error schema "https://"
sinks: f: {driver: "aws_s3", bucket: "logs", endpoint: {env: "S3", default: ""}}
