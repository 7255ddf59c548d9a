// The queue gets the bucket's notifications of new objects.
sources: logs: {driver: "aws_s3", queue_url: env: "QUEUE_URL", source_type: "app"}
