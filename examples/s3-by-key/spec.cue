// One queue announces three kinds of AWS log. The account ID comes first in their keys, so the rules use contains.
name: "s3-by-key"

sources: bucket: {
	driver: "aws_s3"
	queue_url: {env: "QUEUE_URL"}
	routing: default: null
	routing: rules: [
		{match_type: "contains", match_value: "/CloudTrail/", source_type: "aws_cloudtrail"},
		{match_type: "contains", match_value: "/vpcflowlogs/", source_type: "aws_vpc_flow"},
		{match_type: "contains", match_value: "/WAFLogs/", source_type: "aws_waf"},
	]
}

parsers: {aws_cloudtrail: format: "cloudtrail", aws_vpc_flow: format: "vpc_flow"}

pipelines: main: [{from: "bucket"}, {to: "out"}]

sinks: out: driver: "stdout"

tests: "digests are never fetched": {
	input: [
		{source: "bucket", meta: key: "AWSLogs/1/CloudTrail/a.json", message: Records: [{eventName: "GetObject"}]},
		{source: "bucket", meta: key: "AWSLogs/1/CloudTrail-Digest/a.json", message: digestS3Bucket: "logs"},
		{source: "bucket", meta: key: "AWSLogs/1/vpcflowlogs/a.log", message: "srcaddr dstport\n192.0.2.1 443"},
		{source: "bucket", meta: key: "AWSLogs/1/WAFLogs/a.log", message: action: "BLOCK"},
	]
	expect: out: [
		{eventName: "GetObject", source_type: "aws_cloudtrail"},
		{srcaddr: "192.0.2.1", dstport: 443, source_type: "aws_vpc_flow"},
		{action: "BLOCK", source_type: "aws_waf"},
	]
}
