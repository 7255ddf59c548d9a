package pipeline

name: "[[.Name]]"

// One pod on each node: pipec k8s . --image IMAGE --namespace logging
sources: logs: {
	driver: "kubernetes"
	exclude_namespaces: ["kube-system"]
	multiline:   "stack_traces"
	source_type: "app"
}

pipelines: collect: [
	{from: "logs"},
	{where: "not (message contains 'GET /healthz')"},
	{to: "central"},
]

sinks: central: {driver: "http", url: env: "LOGS_URL"}

tests: "a stack trace is one event with its pod's labels, and probes are left out": {
	input: [{source: "logs", file: "sample.log", meta: {namespace: "shop", pod: "cart-0", container: "cart", node: "node-1", labels: app: "cart"}}]
	expect: central: [{
		time:    "2026-03-02T08:00:01.000000000Z"
		stream:  "stderr"
		message: "java.lang.IllegalStateException: no stock\n\tat shop.Cart.add(Cart.java:42)"
		kubernetes: {namespace: "shop", pod: "cart-0", container: "cart", node: "node-1", labels: app: "cart"}
		source_type: "app"
	}]
}
