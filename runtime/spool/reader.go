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
		if r.at.offset >= size && hasEnded {
			r.advance(place{r.at.segment + 1, 0}, nil)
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
	at       place
}

// await moves to the next segment that has something to do, and gives its size.
func (r *replay) await(stopping context.Context) (size int64, hasEnded, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for ; ; r.changed.Wait() {
		i := slices.IndexFunc(r.segments, func(s *segment) bool { return s.number >= r.at.segment })
		isResting := i < 0 || stopping.Err() != nil && !r.isWaiting
		if isResting && r.isClosed {
			return 0, false, false
		} else if isResting {
			continue
		}
		if r.segments[i].number > r.at.segment {
			r.at = place{r.segments[i].number, 0}
		}
		size = r.segments[i].size
		hasEnded = i < len(r.segments)-1 || !r.isWriting
		if size > r.at.offset || hasEnded {
			return size, hasEnded, true
		}
	}
}

// advance moves on, and lets the cursor follow once the messages before are delivered.
func (r *replay) advance(to place, messages []driver.Message) {
	r.at = to
	r.reader.Submit(driver.Parcel{Messages: messages, Ack: r.sequence.Next(func() { r.noteDelivered(to) })})
}

func (r *replay) read(offset, size int64) ([]byte, error) {
	bytes := make([]byte, size)
	return bytes, r.Disk.ReadAt(segmentName(r.at.segment), bytes, offset)
}

func (r *replay) readVersion(size int64) error {
	version, err := r.read(0, min(size, int64(len(versionLine))))
	if err != nil {
		return err
	}
	if strings.HasPrefix(string(version), "pipec spool") && !strings.HasPrefix(versionLine, string(version)) {
		return fmt.Errorf("%s has a format that this program does not know", r.path())
	}
	r.at.offset = int64(len(version))
	return nil
}

// readFrame passes over a frame that is cut short, since that was never acknowledged.
func (r *replay) readFrame(size int64) error {
	if r.at.offset == 0 {
		return r.readVersion(size)
	}
	start := r.at.offset + headerSize
	if start > size {
		r.at.offset = size
		return nil
	}
	header, err := r.read(r.at.offset, headerSize)
	length, isHeader := contentSize(header)
	switch {
	case err != nil:
		return err
	case !isHeader:
		return r.skipDamage(size)
	case start+length > size:
		r.at.offset = size
		return nil
	}
	r.intake.AwaitRoom(r.running, int(length))
	frame, err := r.read(start, length)
	if err != nil {
		return err
	}
	messages, ok := parseContent(frame)
	if !ok || !isIntact(header, frame) {
		messages = r.damaged(frame)
	}
	r.advance(place{r.at.segment, start + length}, messages)
	return nil
}

// skipDamage looks for the next header.
func (r *replay) skipDamage(size int64) error {
	rest, err := r.read(r.at.offset, size-r.at.offset)
	if err != nil {
		return err
	}
	end := 1
	for ; end < len(rest); end++ {
		if end+headerSize <= len(rest) {
			if _, isHeader := contentSize(rest[end:]); isHeader {
				break
			}
		}
	}
	r.advance(place{r.at.segment, r.at.offset + int64(end)}, r.damaged(rest[:end]))
	return nil
}

func (r *replay) path() string { return filepath.Join(r.dir, segmentName(r.at.segment)) }

func (r *replay) damaged(bytes []byte) []driver.Message {
	origin := r.intake.NewOrigin()
	origin.Place = event.Object("path", r.path())
	origin.Offset = r.at.offset
	origin.HasOffset = true
	return []driver.Message{{Payload: lex.View(bytes), Origin: &origin, Fault: "this part of the disk buffer is damaged"}}
}
