package driver

import "github.com/pipec-dev/pipec/runtime/budget"

// Fed is a Stream for a driver that cannot supply bytes again, and so cannot Pause.
type Fed interface {
	Stream
	// UseClaim gives the stream the claim for all that it holds. It must come before the first read.
	UseClaim(claim *budget.Claim)
	// Keep is called in place of Pause. It waits until what the stream holds is claimed.
	Keep()
}
