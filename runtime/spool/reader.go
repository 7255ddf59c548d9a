package spool

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
)

const savePeriod = 200 * time.Millisecond

// reader is the flow.SourceDriver. It finishes when the writer has, and all is read.
type reader struct{ *spool }

func (s reader) Open(c *flow.Component) error { return s.load(c) }

func (s reader) Run(ctx context.Context, in *flow.Intake) error {
	defer context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.changed.Broadcast()
	})()
	go s.keepSaving(ctx)
	r := &replay{spool: s.spool, intake: in, Reader: in.NewReader()}
	s.mu.Lock()
	r.at = s.delivered
	s.mu.Unlock()
	defer r.closeSegment()
	for {
		size, hasEnded, ok := r.await(ctx)
		if in.AwaitRoom(ctx); !ok || ctx.Err() != nil {
			return nil
		}
		if r.at.offset >= size && hasEnded {
			r.closeSegment()
			r.advance(place{r.at.segment + 1, 0}, nil)
		} else if err := r.readFrame(size); err != nil {
			return err
		}
	}
}

func (s reader) keepSaving(ctx context.Context) {
	for ticks := time.Tick(savePeriod); ctx.Err() == nil; <-ticks {
		if err := s.save(); err != nil {
			s.component.Fail(err)
		}
	}
}

type replay struct {
	*spool
	*flow.Reader
	intake   *flow.Intake
	sequence flow.Sequence
	at       place
	segment  *os.File
}

// await moves to the next segment that has something to do, and gives its size.
func (r *replay) await(ctx context.Context) (size int64, hasEnded, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for ; ctx.Err() == nil; r.changed.Wait() {
		i := slices.IndexFunc(r.segments, func(s *segment) bool { return s.number >= r.at.segment })
		if i < 0 && r.closed {
			break
		} else if i < 0 {
			continue
		}
		if r.segments[i].number > r.at.segment {
			r.at = place{r.segments[i].number, 0}
		}
		if size, hasEnded = r.segments[i].size, i < len(r.segments)-1 || r.file == nil; size > r.at.offset || hasEnded {
			return size, hasEnded, true
		}
	}
	return 0, false, false
}

func (r *replay) closeSegment() {
	if r.segment != nil {
		_ = r.segment.Close() // it was only read
		r.segment = nil
	}
}

// advance moves on, and lets the cursor follow once the messages before are delivered.
func (r *replay) advance(to place, messages []flow.Message) {
	r.at = to
	r.Submit(flow.Parcel{Messages: messages, Ack: r.sequence.Next(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.delivered = to
	})})
}

func (r *replay) read(offset, size int64) ([]byte, error) {
	bytes := make([]byte, size)
	_, err := r.segment.ReadAt(bytes, offset)
	return bytes, err
}

// readFrame passes over a frame that is cut short, since that was never acknowledged.
func (r *replay) readFrame(size int64) (err error) {
	if r.segment == nil {
		if r.segment, err = os.Open(r.path(r.at.segment)); err != nil {
			return err
		}
	}
	if r.at.offset == 0 {
		version, err := r.read(0, min(size, int64(len(versionLine))))
		if r.at.offset = int64(len(version)); err == nil && strings.HasPrefix(string(version), "pipec spool") && !strings.HasPrefix(versionLine, string(version)) {
			err = fmt.Errorf("%s has a format that this program does not know", r.segment.Name())
		}
		return err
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
	end := 1
	for ; end < len(rest); end++ {
		if end+headerSize <= len(rest) {
			if _, isHeader := contentSize(rest[end:]); isHeader {
				break
			}
		}
	}
	if err == nil {
		r.advance(place{r.at.segment, r.at.offset + int64(end)}, r.damaged(rest[:end]))
	}
	return err
}

func (r *replay) damaged(bytes []byte) []flow.Message {
	origin := r.intake.NewOrigin()
	origin.Place, origin.Offset, origin.HasOffset = event.Object("path", r.segment.Name()), r.at.offset, true
	return []flow.Message{{Payload: string(bytes), Origin: &origin, Fault: "this part of the disk buffer is damaged"}}
}
