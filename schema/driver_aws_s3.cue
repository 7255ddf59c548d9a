package schema

// The keys of every connection to AWS. Credentials are the SDK's ambient ones.
#AWS: {
	// The default is the SDK's.
	region?: #Setting
	// The address of S3, or of a compatible service in place of AWS. Such a service gets the calls to SQS and STS
	// too, unless AWS_ENDPOINT_URL_SQS or AWS_ENDPOINT_URL_STS is set.
	endpoint?: #Setting
	// A role to assume.
	role_arn?: #Setting
}

// Reads the S3 objects that an SQS queue announces.
#Sources: aws_s3: {
	// The queue that gets the bucket's notifications.
	queue_url!: #Setting
	#AWS

	// Agrees to pay for downloads, as a Requester Pays bucket demands.
	requester_pays: *false | bool
	#Typing
	#Encoded
} @driver(pull, package=source/s3, field=key, label=attributes)

#Fields: aws_s3: {
	// The object's key, decoded.
	key!: string
	// The object's bucket.
	bucket!: string
	// The attributes of the SQS message.
	attributes!: [string]: string
}

// Writes NDJSON or Parquet objects, which it stages in the state folder.
#Sinks: aws_s3: {
	// The bucket.
	bucket!: #Setting
	// What each object's key starts with.
	prefix?: #Template
	#AWS

	// Agrees to pay for uploads, as a Requester Pays bucket demands.
	requester_pays: *false | bool
	// The format of objects. Parquet has a column for each field of the events' type, and takes no `body`.
	format: *"ndjson" | "parquet"
	// The compression of objects, or of Parquet's pages. The default is `"gzip"` for NDJSON, and `"zstd"` for Parquet.
	compression?: "gzip" | "none" | "zstd"
	// Uploads an object once its events are this large, as JSON before compression.
	max_size: *64Mi | #Size & <=4Gi
	// Uploads an object once it is this old.
	max_wait: *"5m" | #Duration
	#Body
} @driver(package=sink/s3, typed)
