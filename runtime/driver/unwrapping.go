package driver

import "github.com/pipec-dev/pipec/runtime/event"

// Unwrapping is a Source whose Messages with a Fault each hold a whole request in the source's protocol. Their dead
// letters can be corrected, and replayed through Unwrap.
type Unwrapping interface {
	Source
	// Unwrap turns such a request into Messages, as if it had come from the origin. It gives none for a text that is no
	// request. It runs on any worker, also if the Source was never opened.
	Unwrap(in Intake, limits Limits, origin event.Origin, request string) []Message
}
