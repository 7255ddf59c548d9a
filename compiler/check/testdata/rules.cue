sources: k: {driver: "kafka", brokers: ["k:9092"], topics: ["a", "ab"], group: "g", routing: default: null}
sources: k: routing: rules: [
	{match_field: ".key", match_type: "contains", match_value: "waf", source_type: "x"},
	{match_field: ".key", match_type: "suffix", match_value: "-waf.gz", source_type: "x"}, // error unreachable-rule
	{match_field: ".key", match_type: "regex", match_value: "^aws-waf-[0-9]+", source_type: "x"}, // error unreachable-rule
	{match_field: ".key", match_type: "regex", match_value: "^[0-9]+$", source_type: "x"},
	{match_field: ".key", match_value: ["12", "waf"], source_type: "x"}, // error unreachable-rule
	{match_field: ".key", match_value: ["12", "new"], source_type: "x"},
	{match_field: ".key", match_type: "prefix", match_value: "12", source_type: "x"},
	{match_field: ".headers", match_value: "x", source_type: "x"}, // error type-mismatch
	{match_field: ".kind", match_value: "x", source_type: "x"}, // error unknown-field ".message.kind"
	{match_type: "prefix", match_value: "b", source_type: "x"}, // error never-matches
	{match_type: "prefix", match_value: "a", source_type: "x"},
	{match_field: ".message.a", match_value: "x", source_type: "x"}, // error unreachable-rule
]
sources: s: {driver: "aws_s3", queue_url: "q", routing: default: null}
sources: s: routing: rules: [{match_field: "source_type", match_value: "a", source_type: "a"}] // error pull-source-type ".attributes.source_type"
sources: h: {driver: "http", listen: ":1", anonymous: true}
sources: h: routing: rules: [{match_field: #".headers["X-Kind"]"#, match_value: "a", source_type: "a"}] // error unknown-field "x-kind"
topics: t: #event: {source_type: string, ...}
pipelines: k: [{from: "k"}, {publish: "t"}]
pipelines: t: [{subscribe: "t"}, {where: "source_type == 'y'"}, {to: "out"}] // error never-matches "x"
pipelines: s: [{from: "s"}, {summarize: {n: "count()"}}, {to: "out"}] // error schema "every"
pipelines: h: [{from: "h"}, {to: "out"}]
parsers: a: steps: [{deduplicate: ["a"]}] // error bad-pipeline "parser"
sinks: out: driver: "stdout"
