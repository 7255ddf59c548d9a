// Package templates holds the text that pipec writes and that is not Go.
package templates

import "embed"

// Files are the starters and the Kubernetes manifests, for text/template with [[ and ]].
//
//go:embed all:starters kubernetes.yaml
var Files embed.FS
