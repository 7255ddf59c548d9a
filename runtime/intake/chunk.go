package intake

import (
	"errors"
	"io"
	"slices"

	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// piece is a part of a chunk that one Decoder reads.
type piece struct {
	text    string
	line    int64
	decoder format.Decoder
	// header is the framer's preamble, such as a CSV header. A dead letter keeps it, so that its row can be replayed.
	header string
	// isASCII says that the text is known to be plain ASCII, with no NUL.
	isASCII bool
	// offset is the piece's place in the input, and source has the input's own bytes if the stream is decoded.
	offset int64
	source []byte
}

// work reads the stream's next chunk, lets another worker go on reading, and then decodes the chunk. So the bytes are
// decoded on the core that has them in its cache.
func (s *stream) work(d *decoding) {
	in := s.reader.intake
	before := s.position.Offset
	chunk, err := s.readChunk(d)
	var ticket batch.Ticket
	if len(d.pieces) > 0 || s.position.Offset > before {
		ticket = s.reader.turnstile.Issue()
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

// handOn queues the stream for its next chunk. If the read has ended with err, or memory is short, it wakes the
// driver's goroutine instead. It never blocks, however many readers a driver uses.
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

// progress gives the function that reports the current position to the driver, once all before it is delivered.
func (s *stream) progress() func() {
	if s.onDelivered == nil {
		return func() {}
	}
	preamble, isResumable := s.framer.Preamble()
	if !isResumable {
		return func() {}
	}
	at := driver.Position{Offset: s.position.Offset, Line: s.position.Line, Preamble: preamble}
	if s.ownEnd != nil && at.Offset > s.ownEnd.Offset {
		at.Offset = s.ownEnd.Offset
		at.Line = s.ownEnd.Line
	}
	return func() { s.onDelivered(at) }
}

// readChunk reads and cuts. It adds the pieces to d.pieces, and gives the batch that owns their bytes.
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

// cut lets the framer take all that it can of a text, and adds the pieces to d.pieces.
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

// advance moves the stream's position past a text, and gives the text as a piece.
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

// nextChunkSize gives the usual size, whose memory is reused, unless the source is known to have far less.
func (s *stream) nextChunkSize() int {
	usual := s.reader.intake.chunkSize
	bounded, isBounded := s.call.source.(driver.Bounded)
	if !isBounded || s.decoded != nil {
		return usual
	}
	// One spare byte lets the same read find the end.
	needed := int64(len(s.tail)) + bounded.Left() + 1
	if needed > int64(usual/8) {
		return usual
	}
	return int(needed)
}
