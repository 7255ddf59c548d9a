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
	"github.com/pipec-dev/pipec/runtime/internal/batch"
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
	// position is that of tail, the bytes that are read but not yet a whole record.
	position driver.Position
	tail     []byte
	// sendFrom is the offset up to which records are passed over.
	sendFrom int64
	// claim is the memory of a long tail, which is read into where it is. It is nil for a short one, which
	// is copied to the start of the next chunk.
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

// call is what the driver is waiting for.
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

func (s *stream) Finish() { s.end(call{ends: true}) }

func (s *stream) Abort(reason string) { s.end(call{fault: reason, flushes: true}) }

func (s *stream) Flush() { s.end(call{flushes: true}) }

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

func (s *stream) end(c call) {
	defer s.releaseClaim()
	c.ctx = s.reader.intake.component.Graph.Abandoning
	c.source = strings.NewReader("")
	_ = s.run(c) // it fails only when the program has given up
}

// shortWait is how many bytes of waiting lines a paused stream keeps, outside the budget.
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
		if err := s.growTail(ctx); err != nil {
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
	if err := s.claim.Grow(ctx, size); err != nil {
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

// piece is a part of a chunk that one Decoder reads.
type piece struct {
	text    string
	line    int64
	decoder format.Decoder
	// header is the preamble of a piece of rows.
	header string
	// isASCII says that the text is known to be plain ASCII, with no NUL.
	isASCII bool
	// offset is the piece's place in the input, and source has the input's own bytes if the stream is decoded.
	offset int64
	source []byte
}

// work reads the stream's next chunk, frees the stream for another worker, and decodes. So the bytes
// are decoded on the core whose cache they are in.
func (s *stream) work(d *decoding) {
	in := s.reader.intake
	before := s.position.Offset
	chunk, err := s.readChunk(d)
	var ticket batch.Ticket
	if len(d.pieces) > 0 || s.position.Offset > before {
		ticket = s.reader.line.Issue()
		chunk.Ack = in.track(s.sequence.Next(s.progress()))
	}
	d.setInput(s.originAt(before), s.route, s.isText)
	var encoding charset.Encoding
	if s.decoded != nil {
		encoding = s.decoded.Encoding()
	}
	s.handOn(err)
	d.decodePieces(chunk, ticket, s.format, encoding)
}

// originAt gives the Origin of the chunk that starts at an offset.
func (s *stream) originAt(offset int64) *event.Origin {
	if s.origin.Input == nil {
		return s.origin
	}
	origin := *s.origin
	origin.Start = offset
	return &origin
}

// handOn lets the stream go on in another goroutine. It never blocks, however many readers a driver uses.
func (s *stream) handOn(err error) {
	if errors.Is(err, io.EOF) {
		s.done <- nil
		return
	} else if err != nil {
		s.done <- err
		return
	}
	hasRoom := s.tryRoom()
	if !hasRoom {
		s.done <- errNeedsRoom
		return
	}
	jobs := s.reader.intake.jobs
	select {
	case jobs <- s:
	default:
		go func() { jobs <- s }()
	}
}

func (s *stream) progress() func() {
	if s.onDelivered == nil {
		return func() {}
	}
	preamble, isResumable := s.framer.Preamble()
	if !isResumable {
		return func() {}
	}
	at := driver.Position{Offset: s.position.Offset, Line: s.position.Line, Preamble: preamble}
	return func() { s.onDelivered(at) }
}

// readChunk gives the batch that holds the bytes of the decoding's new pieces.
func (s *stream) readChunk(d *decoding) (*batch.Batch, error) {
	in := s.reader.intake
	if s.hasLongTail() {
		return s.readLongTail(d)
	}
	size := s.nextChunkSize()
	chunk := batch.NewChunk(s.reader.lineage(), size)
	chunk.Inherit(size)
	if size < in.chunkSize {
		in.account.Add(size - in.chunkSize) // a whole one was admitted
	}
	buffer, taken, err := s.fill(append(chunk.Chunk, s.tail...), d)
	chunk.Chunk = buffer
	s.tail = append(s.tail[:0], buffer[taken:]...)
	return chunk, err
}

// readLongTail makes the tail's own buffer the chunk, once it holds a whole record.
func (s *stream) readLongTail(d *decoding) (*batch.Batch, error) {
	in := s.reader.intake
	chunk := batch.New(s.reader.lineage(), nil)
	chunk.Inherit(in.chunkSize)
	buffer, taken, err := s.fill(s.tail, d)
	if taken == 0 && len(d.pieces) == 0 {
		s.tail = buffer
		return chunk, err
	}
	chunk.Chunk = buffer
	chunk.Charge(cap(buffer) + in.surcharge(taken))
	s.tail = slices.Clone(buffer[taken:])
	s.releaseClaim()
	return chunk, err
}

// fill reads into a buffer until the framer takes some of it, it is full, or the source ends or fails.
func (s *stream) fill(buffer []byte, d *decoding) (_ []byte, taken int, err error) {
	for taken == 0 && len(d.pieces) == 0 && len(buffer) < cap(buffer) && err == nil {
		err = s.call.ctx.Err()
		if err != nil {
			break
		}
		window := buffer[len(buffer):min(cap(buffer), len(buffer)+s.reader.intake.chunkSize)]
		var n int
		n, err = s.read(window)
		buffer = buffer[:len(buffer)+n]
		supply := format.Paused
		if s.call.ends && errors.Is(err, io.EOF) {
			supply = format.Ended
		} else if n == len(window) && err == nil {
			supply = format.Flowing
		}
		if s.endsOldPart(buffer) {
			s.expire(true)
		} else if errors.Is(err, io.EOF) || n == 0 && err == nil {
			s.expire(s.call.flushes)
		}
		taken = s.cut(lex.View(buffer), supply, d)
	}
	if s.call.fault != "" {
		d.pieces = append(d.pieces, s.advance(lex.View(buffer[taken:]), format.Rejection(s.call.fault)))
		taken = len(buffer)
	}
	return buffer, taken, err
}

func (s *stream) read(p []byte) (int, error) {
	if s.decoded == nil {
		return s.call.source.Read(p)
	}
	return s.decoded.Read(p, s.call.source, s.call.ends || s.call.fault != "")
}

func (s *stream) cut(text string, supply format.Supply, d *decoding) (taken int) {
	for {
		n, decoder := s.framer.Cut(text[taken:], supply)
		cut := s.advance(text[taken:taken+n], decoder)
		isPassedOver := s.sendFrom > 0 && s.position.Offset <= s.sendFrom
		if decoder != nil && !isPassedOver {
			d.pieces = append(d.pieces, cut)
		}
		if n == 0 {
			return taken
		}
		taken += n
	}
}

func (s *stream) advance(text string, decoder format.Decoder) piece {
	lineFeeds, isASCII := charset.Survey(text)
	p := piece{text: text, line: s.position.Line, decoder: decoder, isASCII: isASCII, offset: s.position.Offset}
	_, isJSON := s.format.(format.Objects)
	if decoder != nil && !isJSON {
		p.header = s.Preamble()
	}
	size := len(text)
	if s.decoded != nil {
		p.source = s.decoded.Take(size)
		size = len(p.source)
	}
	s.position.Offset += int64(size)
	s.position.Line += int64(lineFeeds)
	return p
}
