package intake

import (
	"slices"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
)

var _ driver.Fed = (*stream)(nil)

// feeding is the state of a stream that is used as a driver.Fed. The driver's one claim covers the tail whether that is
// short or long, since two claims in one goroutine could each wait for the other's memory.
type feeding struct {
	claim *budget.Claim
	// start is the tail's offset at the last Keep.
	start int64
}

// UseClaim implements driver.Fed.
func (s *stream) UseClaim(claim *budget.Claim) { s.fed.claim = claim }

// Keep implements driver.Fed.
func (s *stream) Keep() {
	abandoning := s.reader.intake.component.Graph.Abandoning
	if s.position.Offset != s.fed.start {
		// The tail is now the start of another record, which must not inherit the last one's place in the queue for memory.
		s.fed.start = s.position.Offset
		s.fed.claim.Release()
		s.fed.claim.Restart()
	}
	if s.hasLongTail() {
		_ = s.growTail(abandoning) // it fails only when the program has given up
		return
	}
	if cap(s.tail) > max(2*len(s.tail), shortWait) {
		s.tail = slices.Clone(s.tail)
	}
	if s.decoded != nil {
		s.decoded.Shrink()
	}
	if cap(s.tail) > shortWait {
		_ = s.fed.claim.Grow(abandoning, cap(s.tail)) // it fails only when the program has given up
	}
}
