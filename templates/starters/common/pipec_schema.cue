// This puts the spec under pipec's schema, for cue vet and editors. pipec itself passes over it.
package pipeline

import "github.com/pipec-dev/pipec/schema"

schema.#Spec
