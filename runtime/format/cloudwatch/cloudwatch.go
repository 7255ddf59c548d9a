// Package cloudwatch is the format of the records that a CloudWatch Logs subscription delivers.
package cloudwatch

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/json"
)

// Format is the cloudwatch format.
type Format struct{}

// objects knows how AWS starts a record, since Firehose writes no line end at which to go on after a bad one.
var objects = json.Format{Opening: `{"messageType":`}

// NewFramer implements format.Format.
func (Format) NewFramer(w *event.Workspace) format.Framer {
	return &framer{objects: objects.NewFramer(w)}
}

// Decode implements format.Decoder.
func (Format) Decode(text string, line int64, out format.Output) {
	piece{objects: objects}.Decode(text, line, out)
}

// headerMark starts the header of a log event's dead letter. The fields that the event has from its record follow.
const headerMark = "#cloudwatch "

// framer cuts between subscription records. One that has resumed from a dead letter's header reads bare log events.
type framer struct {
	objects  format.Framer
	header   string
	hasBegun bool
}

func (f *framer) Cut(text string, supply format.Supply) (int, format.Decoder) {
	isHeader := !f.hasBegun && supply == format.Paused && strings.HasPrefix(text, headerMark) && strings.IndexByte(text, '\n') < 0
	f.hasBegun = true
	if isHeader {
		f.header = strings.Clone(text)
		return len(text), nil
	}
	n, decoder := f.objects.Cut(text, supply)
	_, isRejection := decoder.(format.Rejection)
	if decoder == nil || isRejection {
		return n, decoder
	}
	return n, piece{objects: decoder, header: f.header}
}

func (f *framer) Preamble() (string, bool) {
	preamble, isBetweenRecords := f.objects.Preamble()
	return f.header + preamble, isBetweenRecords
}

// piece decodes JSON objects as subscription records, or under a header as log events.
type piece struct {
	objects format.Decoder
	header  string
}

func (p piece) Decode(text string, line int64, out format.Output) {
	u := &unwrapper{Output: out, mark: out.Workspace().Mark(), header: p.header}
	u.noteHeader(p.header)
	p.objects.Decode(text, line, u)
}
