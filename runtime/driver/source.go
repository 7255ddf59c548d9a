package driver

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/scan"
)

// Source is where bytes come from.
type Source interface {
	// Open runs before any event flows. To save its last position, a source registers a function with Host.OnExit.
	Open(h *Host) error
	// Run reads until the source finishes or ctx ends, for which it returns nil. An error stops the program.
	Run(ctx context.Context, in Intake) error
}

// Unrepeatable is a Source whose input cannot come again. What its sinks have not taken when the time to drain runs
// out becomes dead letters.
type Unrepeatable interface {
	Source
	IsUnrepeatable()
}

// Intake is how a Source hands its bytes to the core.
type Intake interface {
	// Readers is how many Readers the driver should use at a time, if it has that many streams.
	Readers() int
	NewReader() Reader
	// SetOrder says how well the events that are read from now on keep their order. The default is event.Loose.
	SetOrder(order event.Order)
	// NewOrigin gives an Origin of this source.
	NewOrigin() event.Origin
	// Reads reports whether the spec reads a field of $meta. If not, the driver may leave it out of Origin.Meta.
	Reads(field string) bool
	// ReadsAny reports whether the spec reads any field of $meta.
	ReadsAny() bool
	// AwaitRoom waits until a Parcel of this size could be admitted, or ctx ends. It spares a driver from
	// fetching what would only wait.
	AwaitRoom(ctx context.Context, size int)
	// NewClaim gives the memory for a message that is still arriving. See budget.Account.NewClaim.
	NewClaim(patience time.Duration, cutOff func()) *budget.Claim
}

// Reader takes the input of one of a driver's goroutines. Events keep the order of the calls, which block under back
// pressure.
type Reader interface {
	Submit(parcel Parcel)
	// Open begins a stream, and fills in the origin's Source. It gives nil if routing discards the stream
	// by its name, so that the driver need not fetch it.
	Open(origin event.Origin) Stream
}

// Message is a payload that a driver has whole: a record of a broker, or a request or a part of one.
type Message struct {
	Payload string
	// Spans is set by a driver that has already scanned the payload as an event within the limits. It has the places of
	// the program's Fields.
	Spans  []scan.Span
	Origin *event.Origin
	// Format, if not nil, is the payload's format according to the transport. A format in the spec overrides it.
	Format format.Format
	// Label is the source type that the sender claims. Bound says that the label comes from the sender's credential, so
	// that no routing rule can change it.
	Label string
	Bound bool
	// Raw, if not empty, is $raw in place of the payload.
	Raw string
	// Line, if not 0, is the line of its origin that the payload starts on.
	Line int64
	// Shift becomes Event.Shift. It matters only if the Origin has an Input.
	Shift uint32
	// Fault, if not empty, makes the message a dead letter, for this reason.
	Fault string
}

// Parcel is messages that are acknowledged together.
type Parcel struct {
	Messages []Message
	// Ack is settled once they are all delivered.
	Ack *ack.Ack
	// Loan, if not nil, says that the messages lie in memory that the driver has claimed and wants back. It is settled
	// once the core no longer reads that memory. Without a Loan, the messages must never change.
	Loan *ack.Ack
}

// What suits one Parcel: bytes of payload, and messages.
const (
	ParcelSize     = 512 << 10
	ParcelMessages = 1024
)

// Position is a place between two records from which a stream can resume.
type Position struct {
	Offset, Line int64
	// Preamble restores the format's state there, such as the header of a Zeek log.
	Preamble string
}

// Stream is one file or object on its way in.
type Stream interface {
	// Resume makes a new stream continue from a Position. The driver must supply the bytes from its Offset on.
	// onDelivered is called with each Position before which everything is delivered: in order, but from any goroutine.
	// It must not block.
	Resume(at Position, onDelivered func(Position))
	// ReadAll reads r as the rest of the stream. It gives r's error, or ctx's; the whole records before either
	// are on their way.
	ReadAll(ctx context.Context, r io.Reader) error
	// ReadSome is ReadAll for a stream that may go on after r ends. A half-written record waits for the next call. If
	// that call may not come soon, the driver must call Pause.
	ReadSome(ctx context.Context, r io.Reader) error
	// Pause frees the memory of a long half-written record, and gives how many bytes the driver must supply again.
	Pause() (forgotten int)
	// Finish ends the stream: what is left is its last record.
	Finish()
	// Abort ends a stream that cannot be read on. What is left becomes one dead letter, even if it is nothing.
	Abort(reason string)
	// HoldsFragment reports whether the start of a record has been read, and waits for its end.
	HoldsFragment() bool
	// Due gives the time at which an unfinished multiline record should be sent, or zero if there is none. At that time
	// the driver must call ReadSome even if nothing has arrived, or make its blocked reader return 0 and nil.
	Due() time.Time
	// Flush sends an unfinished multiline record now.
	Flush()
	// Held gives how many bytes have been read, and wait for the end of their record.
	Held() int
	// AfterDelivery runs f once everything read so far is delivered. f must not block.
	AfterDelivery(f func())
}

// ReadEach shares some inputs out among the Readers, and returns when all are read or ctx has ended.
func ReadEach[T any](ctx context.Context, in Intake, inputs []T, read func(Reader, T)) {
	if len(inputs) == 1 {
		in.SetOrder(event.Strict)
	} else {
		in.SetOrder(event.Unknown)
	}
	var taken atomic.Int64
	var readers sync.WaitGroup
	for range min(in.Readers(), len(inputs)) {
		reader := in.NewReader()
		readers.Go(func() {
			for ctx.Err() == nil {
				next := taken.Add(1) - 1
				if next >= int64(len(inputs)) {
					return
				}
				read(reader, inputs[next])
			}
		})
	}
	readers.Wait()
}
