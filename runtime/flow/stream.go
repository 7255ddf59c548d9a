package flow

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// Position is a place between two records from which a stream can resume.
type Position struct {
	Offset, Line int64
	// Preamble restores the format's state there, such as the header of a Zeek log.
	Preamble string
}

// Stream is one file, object, request or message on its way in.
type Stream struct {
	// OnDelivered, if set, hears of each Position before which everything is delivered. The calls come in
	// order, from any goroutine, and must not block.
	OnDelivered func(Position)

	reader   *Reader
	origin   *event.Origin
	route    int
	isText   bool
	framer   format.Framer
	sequence Sequence
	// position is that of tail, the bytes that are read but not yet a whole record.
	position Position
	tail     []byte

	call call
	done chan error
}

// call is what the driver is waiting for.
type call struct {
	ctx    context.Context //nolint:containedctx // a worker reads on the caller's behalf
	source io.Reader
	// ends says that the end of source is the end of the stream.
	ends bool
	// fault, if not empty, is why the stream ends early.
	fault string
}

// Resume makes a new stream go on from a Position. The driver reads from its Offset.
func (s *Stream) Resume(at Position) {
	s.position = at
	format.Resume(s.framer, at.Preamble)
}

// ReadAll reads r as the rest of the stream. It gives r's error, or ctx's; the whole records before either
// are on their way.
func (s *Stream) ReadAll(ctx context.Context, r io.Reader) error {
	return s.run(call{ctx: ctx, source: r, ends: true})
}

// ReadSome is ReadAll for a stream that may go on after r ends. A half-written record waits for the next call.
func (s *Stream) ReadSome(ctx context.Context, r io.Reader) error {
	return s.run(call{ctx: ctx, source: r})
}

// Finish ends the stream: what is left is its last record.
func (s *Stream) Finish() { _ = s.ReadAll(context.Background(), strings.NewReader("")) }

// Abort ends a stream that cannot be read on. What is left becomes one dead letter, even if it is nothing.
func (s *Stream) Abort(reason string) {
	_ = s.run(call{ctx: context.Background(), source: strings.NewReader(""), fault: reason})
}

// HoldsFragment reports whether the start of a record has been read, and waits for its end.
func (s *Stream) HoldsFragment() bool { return !format.IsBlank(lex.View(s.tail)) }

// AfterDelivery runs f once everything read so far is delivered. f must not block.
func (s *Stream) AfterDelivery(f func()) { s.sequence.Next(f).Settle() }

func (s *Stream) run(c call) error {
	s.call = c
	s.reader.intake.jobs <- s
	return <-s.done
}

// piece is a part of a chunk that one Decoder reads.
type piece struct {
	text    string
	line    int64
	decoder format.Decoder
}

// work reads the stream's next chunk, frees the stream for another worker, and decodes. So the bytes
// are decoded on the core whose cache they are in.
func (s *Stream) work(d *decoding) {
	intake := s.reader.intake
	budget := intake.component.graph.budget
	budget.wait(s.call.ctx)
	chunk := newChunk(budget)
	before := s.position.Offset
	var err error
	d.pieces, err = s.fill(chunk, d.pieces[:0])
	var t ticket
	if len(d.pieces) > 0 || s.position.Offset > before {
		t, chunk.ack = s.reader.line.issue(), intake.component.backlog.track(s.sequence.Next(s.progress()))
	}
	d.origin, d.route, d.isText, d.label, d.raw = s.origin, s.route, s.isText, "", ""
	switch {
	case err == nil:
		intake.requeue(s)
	case errors.Is(err, io.EOF):
		s.done <- nil
	default:
		s.done <- err
	}
	chunk.seal()
	d.decode(chunk, t)
}

// requeue never blocks a worker, however many Readers a driver uses.
func (in *Intake) requeue(s *Stream) {
	select {
	case in.jobs <- s:
	default:
		go func() { in.jobs <- s }()
	}
}

func (s *Stream) progress() func() {
	if deliver := s.OnDelivered; deliver != nil {
		if preamble, resumable := s.framer.Preamble(); resumable {
			at := Position{s.position.Offset, s.position.Line, preamble}
			return func() { deliver(at) }
		}
	}
	return func() {}
}

// fill reads into the chunk until the framer takes some of it, or the source ends or fails.
func (s *Stream) fill(chunk *batch, pieces []piece) (_ []piece, err error) {
	buffer, taken := append(chunk.chunk, s.tail...), 0
	for taken == 0 && len(pieces) == 0 && err == nil {
		if len(buffer) > cap(buffer)*3/4 {
			buffer = slices.Grow(buffer, len(buffer))
		}
		if err = s.call.ctx.Err(); err != nil {
			break
		}
		var n int
		n, err = s.call.source.Read(buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+n]
		supply := format.Paused
		if s.call.ends && errors.Is(err, io.EOF) {
			supply = format.Ended
		} else if len(buffer) == cap(buffer) && err == nil {
			supply = format.Flowing
		}
		pieces, taken = s.cut(lex.View(buffer), supply, pieces)
	}
	if s.call.fault != "" {
		pieces = append(pieces, s.advance(lex.View(buffer[taken:]), format.Rejection(s.call.fault)))
		taken = len(buffer)
	}
	if cap(s.tail) > chunkSize {
		s.tail = nil
	}
	chunk.chunk, s.tail = buffer, append(s.tail[:0], buffer[taken:]...)
	return pieces, err
}

func (s *Stream) cut(text string, supply format.Supply, pieces []piece) (_ []piece, taken int) {
	for {
		n, decoder := s.framer.Cut(text[taken:], supply)
		if p := s.advance(text[taken:taken+n], decoder); decoder != nil {
			pieces = append(pieces, p)
		}
		if taken += n; n == 0 {
			return pieces, taken
		}
	}
}

func (s *Stream) advance(text string, decoder format.Decoder) piece {
	p := piece{text, s.position.Line, decoder}
	s.position.Offset += int64(len(text))
	s.position.Line += int64(strings.Count(text, "\n"))
	return p
}
