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

// reader is the buffer's driver.Source. It finishes when the writer has closed and everything is read. After a stop, it
// reads only while the writer waits for disk space.
type reader struct{ *spool }

func (s reader) Open(h *driver.Host) error { return s.load(h) }

func (s reader) Run(stopping context.Context, in driver.Intake) error {
	defer s.wakeAfter(stopping)()
	go s.keepSaving(s.running)
	r := &readLoop{spool: s.spool, intake: in, reader: in.NewReader()}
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

// readLoop is the state of reader.Run.
type readLoop struct {
	*spool
	intake   driver.Intake
	reader   driver.Reader
	sequence ack.Sequence
	// at is where the next read begins.
	at segment.Place
}

// await waits until the segment at r.at, or the next one, has unread bytes or has ended. It gives the segment's size,
// and whether the writer has finished with it. ok is false when the reader should finish.
func (r *readLoop) await(stopping context.Context) (size int64, hasEnded, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		i := slices.IndexFunc(r.segments, func(s *file) bool { return s.number >= r.at.Segment })
		mayRead := i >= 0 && (stopping.Err() == nil || r.isWaiting)
		if !mayRead && r.isClosed {
			return 0, false, false
		}
		if mayRead {
			current := r.segments[i]
			if current.number > r.at.Segment {
				r.at = segment.Place{Segment: current.number, Offset: 0}
			}
			hasEnded = i < len(r.segments)-1 || !r.isWriting
			if current.size > r.at.Offset || hasEnded {
				return current.size, hasEnded, true
			}
		}
		r.changed.Wait()
	}
}

// advance submits messages, and moves the read position to their end. The cursor follows once they, and all earlier
// messages, are delivered.
func (r *readLoop) advance(to segment.Place, messages []driver.Message, input *event.Input) {
	r.at = to
	r.reader.Submit(driver.Parcel{Messages: messages, Ack: r.sequence.Next(func() { r.noteDelivered(to, input) })})
}

func (r *readLoop) read(offset, size int64) ([]byte, error) {
	bytes := make([]byte, size)
	return bytes, r.Disk.ReadAt(segment.Name(r.at.Segment), bytes, offset)
}

func (r *readLoop) readVersion(size int64) error {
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

// readFrame submits the next frame of a segment that has this size. It skips a frame that a crash has cut short, whose
// events were never acknowledged to their source.
func (r *readLoop) readFrame(size int64) error {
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
		// This name identifies the frame to stateful steps. It leaves out the buffer's name, which may change, and has
		// the checksum, since segment numbers start again if the buffer's folder is deleted.
		input = r.host.State.Input(fmt.Sprint("frame ", r.at.Segment, r.at.Offset, frame.Checksum(header)))
	}
	messages := make([]driver.Message, len(records))
	var origin *event.Origin // a run of records shares one
	for i, record := range records {
		if record.Origin != origin {
			origin = record.Origin
			origin.Input = input
			origin.Source = r.nameToday(origin.Source)
		}
		messages[i] = driver.Message{Payload: record.JSON, Raw: record.Raw, Origin: record.Origin, Line: record.Line, Shift: uint32(i)}
	}
	r.advance(end, messages, input)
	return nil
}

// skipDamage makes a dead letter of the bytes up to the next valid frame header.
func (r *readLoop) skipDamage(size int64) error {
	rest, err := r.read(r.at.Offset, size-r.at.Offset)
	if err != nil {
		return err
	}
	end := frame.NextHeader(rest)
	r.advance(segment.Place{Segment: r.at.Segment, Offset: r.at.Offset + int64(end)}, r.damaged(rest[:end]), nil)
	return nil
}

func (r *readLoop) path() string { return filepath.Join(r.dir, segment.Name(r.at.Segment)) }

func (r *readLoop) damaged(bytes []byte) []driver.Message {
	origin := r.intake.NewOrigin()
	origin.Place = event.Object("path", r.path())
	origin.Offset = r.at.Offset
	origin.HasOffset = true
	return []driver.Message{{Payload: lex.View(bytes), Origin: &origin, Fault: "this part of the disk buffer is damaged"}}
}
