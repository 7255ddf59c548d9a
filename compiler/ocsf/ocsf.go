// Package ocsf is the compiler's view of the Open Cybersecurity Schema Framework (OCSF). The model itself lies in the
// runtime, since programs check events against the same one.
package ocsf

import "github.com/pipec-dev/pipec/runtime/step/ocsf/schema"

//go:generate go run ./internal/extract ../../runtime/step/ocsf/schema/schema.json

// Version is the version of OCSF that the model describes.
const Version = schema.Version

// The parts of the model.
type (
	Schema    = schema.Schema
	Record    = schema.Record
	Attribute = schema.Attribute
	Member    = schema.Member
	Type      = schema.Type
)

// Load returns the model. Only its first call costs anything.
func Load() *Schema { return schema.Load() }
