// Takes the place of a Splunk HTTP Event Collector. What no rule matches keeps its sender's sourcetype.
name: "hec-by-sourcetype"

sources: hec: {
	driver: "splunk_hec"
	listen: {env: "LISTEN", default: "localhost:8088"}
	tokens: [{secret: "HEC_TOKEN"}]
	routing: rules: [
		{match_type: "prefix", match_value: "OktaIM2:", source_type: "okta_sso"},
		{match_value: "kube:container:health", source_type: null},
	]
}

pipelines: main: [{from: "hec"}, {set: host: "$meta.host"}, {to: "out"}]

sinks: out: driver: "stdout"

tests: "rules come before the label": {
	input: [
		{source: "hec", meta: {sourcetype: "OktaIM2:log", host: "idp"}, message: n: 1},
		{source: "hec", meta: sourcetype: "kube:container:health", message: n: 2},
		{source: "hec", meta: sourcetype: "nginx", message: "GET / 200"},
	]
	expect: out: [
		{n: 1, source_type: "okta_sso", host: "idp"},
		{message: "GET / 200", source_type: "nginx"},
	]
}
