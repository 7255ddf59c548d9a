// Package pipec carries the runtime's source, so that an installed compiler needs no checkout.
package pipec

import "embed"

// Module is the part of this module that generated programs are built in.
//
//go:embed go.mod go.sum runtime
var Module embed.FS
