// Package pipec carries the files that an installed compiler needs, so that it needs no checkout.
package pipec

import "embed"

//go:generate go test . -run TestGeneratedFilesAreCurrent -update

// Module is the part of this module that generated programs are built in.
//
//go:embed go.mod go.sum runtime
var Module embed.FS

// DiagnosticsPage is the manual's page on diagnostics, with a section for each code.
//
//go:embed docs/diagnostics.md
var DiagnosticsPage string
