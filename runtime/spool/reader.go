package spool

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/frame"
	"github.com/pipec-dev/pipec/runtime/internal/segment"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/retry"
)

// reader is the driver.Source. It finishes when the writer has, and all is read. After a stop it reads only
// to make room for the writer.
type reader struct{ *spool }

func (s reader) Open(h *driver.Host) error { return s.load(h) }

func (s reader) Run(stopping context.Context, in driver.Intake) error {
	defer s.wakeAfter(stopping)()
	go s.keepSaving(s.running)
	r := &replay{spool: s.spool, intake: in, reader: in.NewReader()}
	s.mu.Lock()
	r.at = s.delivered
	s.mu.Unlock()
	for {
		size, hasEnded, ok := r.await(stopping)
		if !ok {
			return nil
		}
		if r.at.Offset >= size && hasEnded {
			r.advance(segment.Place{Segment: r.at.Segment + 1, Offset: 0}, nil, nil)
			continue
		}
		err := r.readFrame(size)
		if budget.IsDescriptorShortage(err) {
			retry.Note(s.host.Component, err)
			err = retry.Sleep(s.running, shortagePause)
		}
		if err != nil {
			return err
		}
	}
}

type replay struct {
	*spool
	intake   driver.Intake
	reader   driver.Reader
	sequence ack.Sequence
	at       segment.Place
}

// await moves to the next segment that has something to do, and gives its size.
func (r *replay) await(stopping context.Context) (size int64, hasEnded, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for ; ; r.changed.Wait() {
		i := slices.IndexFunc(r.segments, func(s *file) bool { return s.number >= r.at.Segment })
		isResting := i < 0 || stopping.Err() != nil && !r.isWaiting
		if isResting && r.isClosed {
			return 0, false, false
		} else if isResting {
			continue
		}
		if r.segments[i].number > r.at.Segment {
			r.at = segment.Place{Segment: r.segments[i].number, Offset: 0}
		}
		size = r.segments[i].size
		hasEnded = i < len(r.segments)-1 || !r.isWriting
		if size > r.at.Offset || hasEnded {
			return size, hasEnded, true
		}
	}
}

// advance moves on, and lets the cursor follow once the messages before are delivered.
func (r *replay) advance(to segment.Place, messages []driver.Message, input *event.Input) {
	r.at = to
	r.reader.Submit(driver.Parcel{Messages: messages, Ack: r.sequence.Next(func() { r.noteDelivered(to, input) })})
}

func (r *replay) read(offset, size int64) ([]byte, error) {
	bytes := make([]byte, size)
	return bytes, r.Disk.ReadAt(segment.Name(r.at.Segment), bytes, offset)
}

func (r *replay) readVersion(size int64) error {
	version, err := r.read(0, min(size, int64(len(segment.VersionLine))))
	if err != nil {
		return err
	}
	if strings.HasPrefix(string(version), "pipec spool") && !strings.HasPrefix(segment.VersionLine, string(version)) {
		return fmt.Errorf("%s has a format that this program does not know", r.path())
	}
	r.at.Offset = int64(len(version))
	return nil
}

// readFrame passes over a frame that is cut short, since that was never acknowledged.
func (r *replay) readFrame(size int64) error {
	if r.at.Offset == 0 {
		return r.readVersion(size)
	}
	start := r.at.Offset + frame.HeaderSize
	if start > size {
		r.at.Offset = size
		return nil
	}
	header, err := r.read(r.at.Offset, frame.HeaderSize)
	length, isHeader := frame.ContentSize(header)
	switch {
	case err != nil:
		return err
	case !isHeader:
		return r.skipDamage(size)
	case start+length > size:
		r.at.Offset = size
		return nil
	}
	r.intake.AwaitRoom(r.running, int(length))
	content, err := r.read(start, length)
	if err != nil {
		return err
	}
	end := segment.Place{Segment: r.at.Segment, Offset: start + length}
	records, ok := segment.Parse(content)
	if !ok || !frame.IsIntact(header, content) {
		r.advance(end, r.damaged(content), nil)
		return nil
	}
	var input *event.Input
	if r.IsCounted {
		// With its checksum, a frame is known even if the buffer is renamed, or its numbers begin anew.
		input = r.host.State.Input(fmt.Sprint("frame ", r.at.Segment, r.at.Offset, frame.Checksum(header)))
	}
	messages := make([]driver.Message, len(records))
	for i, record := range records {
		record.Origin.Input = input
		messages[i] = driver.Message{Payload: record.JSON, Raw: record.Raw, Origin: record.Origin, Line: record.Line, Shift: uint32(i)}
	}
	r.advance(end, messages, input)
	return nil
}

// skipDamage looks for the next header.
func (r *replay) skipDamage(size int64) error {
	rest, err := r.read(r.at.Offset, size-r.at.Offset)
	if err != nil {
		return err
	}
	end := frame.NextHeader(rest)
	r.advance(segment.Place{Segment: r.at.Segment, Offset: r.at.Offset + int64(end)}, r.damaged(rest[:end]), nil)
	return nil
}

func (r *replay) path() string { return filepath.Join(r.dir, segment.Name(r.at.Segment)) }

func (r *replay) damaged(bytes []byte) []driver.Message {
	origin := r.intake.NewOrigin()
	origin.Place = event.Object("path", r.path())
	origin.Offset = r.at.Offset
	origin.HasOffset = true
	return []driver.Message{{Payload: lex.View(bytes), Origin: &origin, Fault: "this part of the disk buffer is damaged"}}
}
