package trial

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/lines"
	"github.com/pipec-dev/pipec/runtime/format/syslog"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/unpack"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Sample is a file of many records, which a source gets as its real driver would hand them in.
type Sample struct {
	Input
	Transport Transport
	// Zone is the source's timezone, for Syslog.
	Zone string
}

// Transport is how a driver hands in what it gets.
type Transport string

// The transports.
const (
	// Stream is a file or an object.
	Stream Transport = "stream"
	// Message is one request, or one record of a broker. It is lines of text if the Input IsText.
	Message Transport = "message"
	// Syslog is one message for each line, with the driver's fields taken from its header.
	Syslog Transport = "syslog"
)

// feed hands the sample in. A compressed one is unpacked, and damage to it is a dead letter.
func (s *Sample) feed(ctx context.Context, in driver.Intake) error {
	reader := in.NewReader()
	origin := in.NewOrigin()
	origin.Meta = value.JSON(s.Meta)
	unpacked := unpack.NewReader(bytes.NewReader(s.Payload))
	defer func() { _ = unpacked.Close() }()
	if s.Transport == Stream {
		return readStream(ctx, reader.Open(origin), unpacked)
	}

	text, err := io.ReadAll(io.LimitReader(unpacked, MaxSample+1))
	if len(text) > MaxSample {
		return ErrLargeSample
	}
	messages := s.messages(lex.View(text), origin)
	if s.Transport == Syslog {
		messages = joinedByDriver(in, reader, messages)
	}
	if err != nil {
		messages = append(messages, driver.Message{Origin: &origin, Fault: err.Error()})
	}
	for parcel := range slices.Chunk(messages, driver.ParcelMessages) {
		reader.Submit(driver.Parcel{Messages: parcel})
	}
	return nil
}

// MaxSample is the size in bytes of the largest Sample.
const MaxSample = 32 << 20

// ErrLargeSample refuses a larger one.
var ErrLargeSample = errors.New("the sample has more than 32 MiB: try a part of it, as from head -n 1000")

func readStream(ctx context.Context, stream driver.Stream, text io.Reader) error {
	if stream == nil {
		return nil // a rule has discarded it by its name
	}
	err := stream.ReadAll(ctx, text)
	damage, isDamaged := errors.AsType[*unpack.DamageError](err)
	if isDamaged {
		stream.Abort(damage.Error())
		return nil
	}
	return err
}

func (s *Sample) messages(text string, origin event.Origin) (messages []driver.Message) {
	if s.Transport == Message {
		message := driver.Message{Payload: text, Origin: &origin, Label: s.Label}
		if s.IsText {
			message.Format = lines.Format{}
		}
		return []driver.Message{message}
	}
	var number int64
	for line := range strings.Lines(text) {
		number++
		if format.IsBlank(line) {
			continue
		}
		line = strings.TrimSuffix(line, "\n")
		own := origin
		own.Meta = withHeader(s.Meta, format.TrimStart(line))
		messages = append(messages, driver.Message{Payload: line, Origin: &own, Line: number, Format: syslog.Format{Whole: true, Zone: s.Zone}})
	}
	return messages
}

// withHeader gives the syslog driver's fields for a message. A field in stated overrides the same field of the
// message's header.
func withHeader(stated, text string) value.Value {
	var header syslog.Message
	header.Read(text) // a bad one has no fields
	meta := []byte{'{'}
	for _, field := range [][2]string{{"app", header.App}, {"host", header.Host}, {"facility", header.Facility}, {"severity", header.Severity}} {
		name, content := field[0], field[1]
		if content != "" && lex.Member(stated, name) == "" {
			meta = lex.AppendKey(meta, `"`+name+`"`)
			meta = lex.AppendQuoted(meta, content)
		}
	}
	for key, member := range lex.Members(stated) {
		meta = lex.AppendKey(meta, key)
		meta = append(meta, member...)
	}
	return value.JSON(string(append(meta, '}')))
}
