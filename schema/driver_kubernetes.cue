package schema

// Follows the logs of the pods on one node, which the variable `NODE_NAME` names. Events are the `container` format's,
// with `kubernetes: {namespace, pod, container, node, labels}`.
#Sources: kubernetes: {
	// The kubelet's folder of pod logs.
	path: *"/var/log/pods" | #Setting
	// The only namespaces to read. The default is all.
	namespaces?: [#Setting, ...#Setting]
	// Namespaces not to read.
	exclude_namespaces?: [#Setting, ...#Setting]
	// The labels of the pods to read, as for kubectl: `"app=web,tier notin (cache,db),!canary"`.
	selector?: #Setting
	// The API server. The default is that of the cluster, with the pod's service account.
	api?: #KubernetesAPI
	#Typing
} @driver(local, package=source/kubernetes, field=namespace, format=container, follows=true)

// The way to a Kubernetes API server.
#KubernetesAPI: {
	// The server's address, such as `"https://10.0.0.1:6443"`.
	url!: #Setting
	// A bearer token that may list and watch pods.
	token?: #Secret
	// The server's authority, and a client certificate.
	tls?: #TLS
}

#Fields: kubernetes: {
	// The pod's namespace.
	namespace!: string
	// The pod's name.
	pod!: string
	// The container's name.
	container!: string
	// The node's name.
	node!: string
	// `stdout` or `stderr`.
	stream!: string
	// The pod's labels; empty if the API server has not told of the pod.
	labels!: {[string]: string}
	// The pod's annotations, likewise.
	annotations!: {[string]: string}
}
