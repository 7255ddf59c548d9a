// Package schema holds the CUE schema of a spec: the one place where a key, its default and its
// documentation are written.
package schema

import "embed"

const (
	// Folder is where Files stand in a CUE module, so that a spec can import them.
	Folder = "cue.mod/pkg/github.com/pipec-dev/pipec/schema"
	// BindingFile is the file in a spec's folder that puts the spec under the schema, for CUE's own tools.
	BindingFile = "pipec_schema.cue"
)

// Files are the schema's CUE package, and below it those of the ready-made parsers and of OCSF's types.
//
//go:embed *.cue ready/*.cue ocsf
var Files embed.FS
