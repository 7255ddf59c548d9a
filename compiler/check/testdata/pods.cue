sources: pods: {
	driver:      "kubernetes"
	selector:    "app: web" // error schema "as for kubectl"
	source_type: "app"
}
parsers: app: format: "json" // error schema "parse_json(message)"

sources: raw: {
	driver: "kubernetes"
	format: "lines" // error schema "remove format"
}
sources: typed: driver: "kubernetes"
sources: tail: {
	driver: "file"
	path:   "app.log"
	start:  "end" // error schema "add watch"
}

pipelines: a: [{from: "pods"}, {to: "out"}]
pipelines: b: [{from: "raw"}, {to: "out"}]
pipelines: c: [{from: "tail"}, {to: "out"}]
pipelines: d: [
	{from: "typed"},
	{where: "kubernetes.labels.app == 'web' and $meta.annotations.team == 'blue'"},
	{where: "kubernetes.namspace == 'shop'"}, // error unknown-field "namespace"
	{to: "out"},
]
sinks: out: driver: "stdout"
