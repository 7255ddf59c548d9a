package spool

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/segment"
	"github.com/pipec-dev/pipec/runtime/retry"
)

const (
	// A segment ends at max_disk divided by segmentFraction, or at largestSegment. Space comes back a segment at a
	// time.
	segmentFraction = 8
	largestSegment  = 64 << 20
	// shortagePause is the time between two tries on a full disk.
	shortagePause = 100 * time.Millisecond
)

// writer is the driver.Sink.
type writer struct{ *spool }

func (writer) Open(*driver.Host) error { return nil }

func (s writer) Connect(out *driver.Output) driver.Writer {
	var frame []byte
	metaOf := func(e *event.Event) string {
		out.Release(event.Mark{}) // the last result has been used
		return out.Encode(s.Carry.MetaOf(&out.Context, e))
	}
	return func(ctx context.Context, events []event.Event) error {
		defer s.setWaiting(false)
		defer func() { frame = driver.Reuse(frame) }()
		events = s.once.withoutReplays(events)
		count := len(events) // events for each frame: all, unless the disk is too small for that
		for len(events) > 0 {
			part := events[:min(count, len(events))]
			frame = segment.Frame(frame, part, s.Carry.Raw, metaOf)
			err := s.appendPatiently(ctx, frame, part)
			if errors.Is(err, errSplit) {
				count = len(part) / 2
				continue
			}
			if err != nil {
				return err
			}
			events = events[len(part):]
		}
		return nil
	}
}

var errSplit = errors.New("the disk has no room for a frame of this size, even with the buffer empty")

// appendPatiently appends a frame, and waits for room if need be. It polls a full disk itself, since the core's growing
// pauses between retries would be slow to notice that the reader has freed a segment.
func (s writer) appendPatiently(ctx context.Context, frame []byte, events []event.Event) error {
	err := s.awaitRoom(ctx, int64(len(frame)))
	if err != nil {
		return err
	}
	for {
		wasEmpty := s.isEmpty()
		err := s.append(frame, events)
		if !budget.IsShortage(err) {
			return driver.FatalUnlessShortage(err)
		}
		if wasEmpty && len(events) > 1 {
			return errSplit
		}
		retry.Note(s.host.Component, fmt.Errorf("the state folder's disk is full, so the buffer takes no more until it drains: %w", err))
		s.setWaiting(true)
		gaveUp := retry.Sleep(ctx, shortagePause)
		if gaveUp != nil {
			return err
		}
	}
}

func (s writer) isEmpty() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.used <= int64(len(segment.VersionLine))
}

func (s writer) setWaiting(isWaiting bool) { s.update(func() { s.isWaiting = isWaiting }) }

// awaitRoom waits until a frame fits in max_disk. At a stop it lets in what was on its way, which
// limits.memory bounds, so that the program can drain while its destination is down.
func (s writer) awaitRoom(ctx context.Context, size int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	isFull := func() bool { return s.used > 0 && s.used+size > s.MaxDisk && s.host.Stopping.Err() == nil }
	if !isFull() {
		return nil
	}
	defer s.wakeAfter(ctx)()
	defer s.wakeAfter(s.host.Stopping)()
	s.isWriting = false // end the open segment, so that it can be deleted once it is delivered
	s.changed.Broadcast()
	for isFull() && ctx.Err() == nil {
		s.changed.Wait()
	}
	return ctx.Err()
}

// append makes one attempt to write a frame. After an error it ends the open segment, if that has any frames, so that
// the segment can be deleted once it is delivered.
func (s writer) append(frame []byte, events []event.Event) error {
	err := s.checkHeadroom(int64(len(frame)))
	if err == nil {
		err = s.write(frame, events)
	}
	if err != nil {
		s.update(func() {
			s.isWriting = s.isWriting && s.segments[len(s.segments)-1].size <= int64(len(segment.VersionLine))
		})
	}
	return err
}

// checkHeadroom gives ENOSPC if a write would leave less than budget.DiskHeadroom free. An empty buffer may use the
// headroom too, since it has nothing to delete, and would otherwise never make progress.
func (s writer) checkHeadroom(size int64) error {
	free := s.Disk.Free()
	if free < size || !s.isEmpty() && free < size+budget.DiskHeadroom {
		return syscall.ENOSPC
	}
	return nil
}

func (s writer) write(frame []byte, events []event.Event) error {
	last := s.openSegment()
	if last.size == 0 {
		err := s.extend(last, []byte(segment.VersionLine))
		if err != nil {
			return err
		}
	}
	end := segment.Place{Segment: last.number, Offset: last.size + int64(len(frame))}
	return s.once.around(events, end, func() error { return s.extend(last, frame) })
}

// openSegment gives the segment that takes the next frame.
func (s writer) openSegment() (last *file) {
	s.mu.Lock()
	defer s.mu.Unlock()
	number := s.delivered.Segment + 1
	if len(s.segments) > 0 {
		last = s.segments[len(s.segments)-1]
		number = max(number, last.number+1)
	}
	if s.isWriting && last.size <= max(min(s.MaxDisk/segmentFraction, largestSegment), int64(len(segment.VersionLine))) {
		return last
	}
	last = &file{number: number}
	s.segments = append(s.segments, last)
	s.isWriting = true
	return last
}

func (s writer) extend(last *file, bytes []byte) error {
	err := s.Disk.Append(segment.Name(last.number), bytes)
	if err != nil {
		return err
	}
	s.update(func() {
		last.size += int64(len(bytes))
		s.used += int64(len(bytes))
	})
	return nil
}

func (s writer) Sync() error { return s.Disk.Sync() }

func (s writer) Close() error {
	s.update(func() {
		s.isWriting = false
		s.isClosed = true
	})
	return nil
}
