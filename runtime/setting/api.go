package setting

import "github.com/pipec-dev/pipec/runtime/secret"

// KubernetesAPI is the address and the credentials of a Kubernetes API server.
type KubernetesAPI struct {
	URL   string
	Token secret.Secret
	TLS   *TLS
}
