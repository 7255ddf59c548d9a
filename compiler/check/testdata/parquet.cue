sources: in: driver: "stdin"
topics: t: {}
sinks: a: {driver: "aws_s3", bucket: "logs", format: "parquet", body: "message"} // error schema "takes no body"
sinks: b: {driver: "aws_s3", bucket: "logs", body: "message"}
sinks: c: {driver: "parquet", path: "lake/{kind}"}
pipelines: read: [{from: "in"}, {publish: "t"}]
for name, _ in sinks {pipelines: (name): [{subscribe: "t"}, {to: name}]}
