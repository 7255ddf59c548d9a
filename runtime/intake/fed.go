package intake

import (
	"slices"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
)

var _ driver.Fed = (*stream)(nil)

// feeding is what a driver.Fed stream has. Its tail has one claim however long it is, since of two claims in one
// goroutine each could wait for the other.
type feeding struct {
	claim *budget.Claim
	// start is the offset of the tail that was last kept.
	start int64
}

// UseClaim implements driver.Fed.
func (s *stream) UseClaim(claim *budget.Claim) { s.fed.claim = claim }

// Keep implements driver.Fed.
func (s *stream) Keep() {
	abandoning := s.reader.intake.component.Graph.Abandoning
	if s.position.Offset != s.fed.start {
		// This is another record, which takes its turn anew.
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
