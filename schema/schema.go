// Package schema holds the CUE schema of a spec: the one place where a key, its default and its
// documentation are written.
package schema

import "embed"

// Files are the schema's CUE files, which make one package.
//
//go:embed *.cue
var Files embed.FS
