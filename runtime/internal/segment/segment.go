// Package segment is the format of a disk buffer's files.
//
// A segment is its version line and then frames. A frame has, for each event, an origin if that has changed, then
// its line, its JSON and its $raw. Numbers are varints, and texts have their length before them.
package segment

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/frame"
	"github.com/pipec-dev/pipec/runtime/value"
)

// VersionLine starts a segment.
const VersionLine = "pipec spool 1\n"

const ending = ".spool"

// Name gives the file name of a segment.
func Name(number int64) string { return fmt.Sprintf("%016d%s", number, ending) }

// NumberOf is the opposite of Name.
func NumberOf(name string) (number int64, isSegment bool) {
	number, err := strconv.ParseInt(strings.TrimSuffix(name, ending), 10, 64)
	return number, err == nil
}

// Place lies between two frames.
type Place struct{ Segment, Offset int64 }

// Cursor gives the text of the file that holds a place. It has a fixed width, so it can be overwritten where it is.
func (p Place) Cursor() []byte {
	return fmt.Appendf(nil, "pipec cursor 1 %019d %019d\n", p.Segment, p.Offset)
}

// ParseCursor gives the start if the cursor is not whole, so that all that is on disk is sent again.
func ParseCursor(text []byte) (at Place) {
	_, err := fmt.Sscanf(string(text), "pipec cursor 1 %d %d\n", &at.Segment, &at.Offset)
	if err != nil || !strings.HasSuffix(string(text), "\n") {
		return Place{}
	}
	return at
}

// Each event in a frame starts with one of these numbers. A number from firstOffset on is followed by a new origin,
// whose offset is the number minus firstOffset.
const (
	sameOrigin          = 0
	originWithoutOffset = 1
	firstOffset         = 2
)

// Frame encodes events as a frame, in the memory of buffer. metaOf gives what is kept of an event's $meta, as JSON.
func Frame(buffer []byte, events []event.Event, keepsRaw bool, metaOf func(*event.Event) string) []byte {
	content := frame.Begin(slices.Grow(buffer[:0], likelySize(events, keepsRaw)))
	var origin *event.Origin
	for i := range events {
		e := &events[i]
		if e.Origin == origin {
			content = append(content, sameOrigin)
		} else {
			origin = e.Origin
			content = appendOrigin(content, origin, metaOf(e))
		}
		content = binary.AppendUvarint(content, uint64(e.Line))
		content = frame.AppendText(content, e.JSON)
		if keepsRaw {
			content = frame.AppendText(content, e.Raw)
		} else {
			content = frame.AppendText(content, "")
		}
	}
	return frame.Seal(content)
}

// likelySize spares a frame with a large event from growing in steps.
func likelySize(events []event.Event, keepsRaw bool) int {
	const perFrame, perEvent = 512, 16
	size := perFrame
	for i := range events {
		size += perEvent + len(events[i].JSON)
		if keepsRaw {
			size += len(events[i].Raw)
		}
	}
	return size
}

func appendOrigin(content []byte, origin *event.Origin, meta string) []byte {
	offset := uint64(originWithoutOffset)
	if origin.HasOffset {
		offset = uint64(origin.Offset) + firstOffset
	}
	content = binary.AppendUvarint(content, offset)
	content = frame.AppendText(content, origin.Source)
	content = frame.AppendText(content, origin.Place)
	return frame.AppendText(content, meta)
}

// Record is an event as it is stored.
type Record struct {
	Origin    *event.Origin
	Line      int64
	JSON, Raw string
}

// Parse reads a frame's content. It reports false for what Frame cannot have written.
func Parse(content []byte) (records []Record, ok bool) {
	var origin *event.Origin
	r := frame.Reader{Rest: content}
	for len(r.Rest) > 0 {
		offset := r.Number()
		if offset != sameOrigin {
			origin = &event.Origin{Offset: int64(offset) - firstOffset, HasOffset: offset >= firstOffset, Resumes: true}
			origin.Source = r.Text()
			origin.Place = r.Text()
			origin.Meta = value.JSON(r.Text())
		}
		if origin == nil {
			return nil, false
		}
		record := Record{Origin: origin}
		record.Line = int64(r.Number())
		record.JSON = r.Text()
		record.Raw = r.Text()
		records = append(records, record)
	}
	return records, !r.IsDamaged
}
