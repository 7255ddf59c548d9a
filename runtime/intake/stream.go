package intake

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// stream implements driver.Stream. The driver's goroutine waits for memory, and a worker reads on its behalf.
type stream struct {
	reader      *reader
	origin      *event.Origin
	route       int
	format      format.Format
	isText      bool
	framer      format.Framer
	sequence    ack.Sequence
	onDelivered func(driver.Position)
	// position is where tail starts in the input. tail has the bytes that are read but not yet a whole record.
	position driver.Position
	tail     []byte
	// sendFrom is the offset up to which records are passed over.
	sendFrom int64
	// ownEnd is nil unless FlushWith is reading lines of another stream. No position past it is reported.
	ownEnd *driver.Position
	// claim is nil for a short tail, which is copied to the start of the next chunk. A long tail is not copied: further
	// reads go into its own buffer, whose memory claim holds.
	claim *budget.Claim
	// decoded is nil unless the spec names another encoding than UTF-8. The tail and the chunks then hold decoded
	// text, while positions still count the input's own bytes.
	decoded *charset.Stream

	// fed is zero unless the driver has called UseClaim.
	fed feeding

	call call
	done chan error
}

var _ driver.Continuing = (*stream)(nil)

// call is the request that the driver's goroutine is waiting in, such as ReadAll or Flush.
type call struct {
	ctx    context.Context //nolint:containedctx // a worker reads on the caller's behalf
	source io.Reader
	// ends says that the end of source is the end of the stream.
	ends bool
	// flushes says that no line may wait for more of its record.
	flushes bool
	// fault, if not empty, is why the stream ends early.
	fault string
}

// errNeedsRoom sends a stream back to its driver's goroutine, to wait there.
var errNeedsRoom = errors.New("the stream needs memory")

func (s *stream) Resume(at driver.Position, onDelivered func(driver.Position)) {
	s.position = at
	s.onDelivered = onDelivered
	if s.decoded != nil && at.Offset > 0 {
		s.decoded = charset.NewStream(s.decoded.Encoding(), false)
	}
	format.Resume(s.framer, at.Preamble)
}

// UseEncoding implements driver.Continuing.
func (s *stream) UseEncoding(e charset.Encoding) {
	s.decoded = nil
	if !charset.IsUTF8(e) {
		s.decoded = charset.NewStream(e, false)
	}
}

// Preamble implements driver.Continuing.
func (s *stream) Preamble() string {
	preamble, _ := s.framer.Preamble() // a header holds in the middle of a record too
	return preamble
}

func (s *stream) ReadAll(ctx context.Context, r io.Reader) error {
	defer s.releaseClaim()
	return s.run(call{ctx: ctx, source: r, ends: true})
}

func (s *stream) ReadSome(ctx context.Context, r io.Reader) error {
	return s.run(call{ctx: ctx, source: r})
}

func (s *stream) Finish() { s.end(call{ends: true}, "") }

func (s *stream) Abort(reason string) { s.end(call{fault: reason, flushes: true}, "") }

func (s *stream) Flush() { s.end(call{flushes: true}, "") }

func (s *stream) Held() int { return len(s.tail) }

func (s *stream) Due() time.Time {
	holder, holdsLines := s.framer.(format.Holding)
	if !holdsLines {
		return time.Time{}
	}
	return holder.Due()
}

// expire tells a framer that holds lines of the time, once the source has nothing more for now. With flushes,
// no line may wait any longer.
func (s *stream) expire(flushes bool) {
	holder, holdsLines := s.framer.(format.Holding)
	if !holdsLines {
		return
	}
	now := time.Now()
	if flushes {
		now = now.AddDate(100, 0, 0)
	}
	holder.Expire(now)
}

// end makes a call that sends what the stream holds, with a last text behind it. Stopping the sources does not interrupt it.
func (s *stream) end(c call, last string) {
	defer s.releaseClaim()
	c.ctx = s.reader.intake.component.Graph.Abandoning
	c.source = strings.NewReader(last)
	_ = s.run(c) // it fails only when the program has given up
}

// shortWait is how many bytes of lines that wait for the rest of their record a paused stream may keep. They are not
// counted in the memory budget.
const shortWait = 4 << 10

func (s *stream) Pause() (forgotten int) {
	s.releaseClaim()
	if len(s.tail) > budget.SmallClaim || len(s.tail) > shortWait && !s.Due().IsZero() {
		forgotten = len(s.tail)
		s.tail = nil
	}
	s.tail = slices.Clone(s.tail)
	if s.decoded == nil {
		return forgotten
	}
	if forgotten > 0 {
		forgotten = s.decoded.Held()
		s.decoded.Forget()
	}
	s.decoded.Shrink()
	return forgotten
}

func (s *stream) HoldsFragment() bool {
	return !format.IsBlank(lex.View(s.tail)) || s.decoded != nil && s.decoded.HoldsPartOfCharacter()
}

func (s *stream) AfterDelivery(f func()) { s.sequence.Next(f).Settle() }

// run has the workers carry out a call. It waits for memory whenever they find none.
func (s *stream) run(c call) error {
	s.call = c
	marked, mayBeMarked := c.source.(driver.Marked)
	if s.decoded != nil && mayBeMarked && marked.HasByteOrderMark() {
		s.decoded.UseUTF8()
	}
	err := errNeedsRoom
	for errors.Is(err, errNeedsRoom) {
		err = s.awaitRoom(c.ctx)
		if err != nil {
			return err
		}
		s.reader.intake.jobs <- s
		err = <-s.done
	}
	return err
}

func (s *stream) hasLongTail() bool { return len(s.tail) > s.reader.intake.chunkSize/2 }

// awaitRoom waits for the memory of one more read.
func (s *stream) awaitRoom(ctx context.Context) error {
	in := s.reader.intake
	if s.hasLongTail() {
		err := s.growTail(ctx)
		if err != nil {
			return err
		}
	}
	return s.reader.admit(ctx, in.chunkSize)
}

// growTail makes sure that a long tail is claimed, and has room behind it.
func (s *stream) growTail(ctx context.Context) error {
	in := s.reader.intake
	if s.claim == nil {
		s.claim = s.fed.claim
	}
	if s.claim == nil {
		s.claim = in.account.NewClaim(0, nil)
	}
	size := cap(s.tail)
	if len(s.tail) == size {
		// A record that reaches the limit is refused, so doubling past that would be wasted.
		size = max(min(2*size, in.component.Limits.EventSize), size) + in.chunkSize
	}
	err := s.claim.Grow(ctx, size)
	if err != nil {
		return err
	}
	if size > cap(s.tail) {
		s.tail = append(make([]byte, 0, size), s.tail...)
	}
	return nil
}

func (s *stream) releaseClaim() {
	if s.claim != nil {
		s.claim.Release()
		s.claim = nil
	}
}

// tryRoom is awaitRoom for a worker. It reports false where that might wait.
func (s *stream) tryRoom() bool {
	in := s.reader.intake
	return !s.hasLongTail() && !s.reader.mustYield() && in.account.TryTake(in.chunkSize)
}
