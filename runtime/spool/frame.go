package spool

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// A segment is its version line and then frames. A frame is the length of its content, that length's CRC-32C,
// the content's CRC-32C, and the content: for each event an origin if that has changed, then its line, its
// JSON and its $raw. Numbers in the content are varints, and texts have their length before them.
const (
	versionLine = "pipec spool 1\n"
	headerSize  = 12
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func appendText(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

func appendFrame(frame []byte, events []event.Event, carry *driver.Carry, w *event.Workspace) []byte {
	frame = append(slices.Grow(frame, likelySize(events, carry)), make([]byte, headerSize)...)
	var origin *event.Origin
	for i := range events {
		e := &events[i]
		if e.Origin == origin {
			frame = append(frame, 0)
		} else {
			origin = e.Origin
			frame = appendOrigin(frame, e, carry, w)
		}
		frame = appendText(binary.AppendUvarint(frame, uint64(e.Line)), e.JSON)
		if carry.Raw {
			frame = appendText(frame, e.Raw)
		} else {
			frame = append(frame, 0)
		}
	}
	binary.LittleEndian.PutUint32(frame, uint32(len(frame)-headerSize))
	binary.LittleEndian.PutUint32(frame[4:], crc32.Checksum(frame[:4], castagnoli))
	binary.LittleEndian.PutUint32(frame[8:], crc32.Checksum(frame[headerSize:], castagnoli))
	return frame
}

// likelySize spares a frame with a large event from growing in steps.
func likelySize(events []event.Event, carry *driver.Carry) int {
	const perFrame, perEvent = 512, 16
	size := perFrame
	for i := range events {
		size += perEvent + len(events[i].JSON)
		if carry.Raw {
			size += len(events[i].Raw)
		}
	}
	return size
}

func appendOrigin(frame []byte, e *event.Event, carry *driver.Carry, w *event.Workspace) []byte {
	defer w.Release(w.Mark())
	// 1 stands for an origin without an offset.
	offset := uint64(1)
	if e.Origin.HasOffset {
		offset = uint64(e.Origin.Offset) + 2
	}
	frame = appendText(appendText(binary.AppendUvarint(frame, offset), e.Origin.Source), e.Origin.Place)
	return appendText(frame, w.Encode(carry.MetaOf(&w.Context, e)))
}

// contentSize reads a frame's header, and reports whether it is one.
func contentSize(header []byte) (int64, bool) {
	return int64(binary.LittleEndian.Uint32(header)), binary.LittleEndian.Uint32(header[4:]) == crc32.Checksum(header[:4], castagnoli)
}

func isIntact(header, content []byte) bool {
	return binary.LittleEndian.Uint32(header[8:]) == crc32.Checksum(content, castagnoli)
}

// content is what is left to read of a frame.
type content struct {
	rest      []byte
	isDamaged bool
}

func (c *content) take(size uint64) (taken []byte) {
	if size > uint64(len(c.rest)) {
		c.rest, c.isDamaged = nil, true
		return nil
	}
	taken, c.rest = c.rest[:size], c.rest[size:]
	return taken
}

func (c *content) number() uint64 {
	number, size := binary.Uvarint(c.rest)
	if size <= 0 {
		size = len(c.rest) + 1
	}
	c.take(uint64(size))
	return number
}

func (c *content) text() string { return lex.View(c.take(c.number())) }

// parseContent reports false for what appendFrame cannot have written.
func parseContent(bytes []byte) (messages []driver.Message, ok bool) {
	var origin *event.Origin
	c := content{rest: bytes}
	for len(c.rest) > 0 {
		if offset := c.number(); offset != 0 {
			origin = &event.Origin{Offset: int64(offset) - 2, HasOffset: offset > 1, Source: c.text(), Place: c.text(), Meta: value.JSON(c.text()), Resumes: true}
		} else if origin == nil {
			return nil, false
		}
		messages = append(messages, driver.Message{Origin: origin, Line: int64(c.number()), Payload: c.text(), Raw: c.text()})
	}
	return messages, !c.isDamaged
}

// stored is the format of an event that the program itself has written.
type stored struct{}

func (stored) NewFramer(w *event.Workspace) format.Framer { return format.NewLineFramer(w, stored{}) }

func (stored) Decode(json string, line int64, out format.Output) {
	// A scan is the fastest way to the spans, but edits may have made the event deeper than its limit.
	if _, err := out.Workspace().Scan(out.Event(), json); err != nil {
		out.Workspace().Adopt(out.Event(), json)
	}
	out.Accept(json, line)
}
