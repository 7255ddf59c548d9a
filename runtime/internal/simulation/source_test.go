package simulation

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/retry"
)

// transport is the way in which a source gets its records.
type transport int

const (
	// file is one stream, broker is parcels in order, and requests come side by side and are answered.
	file transport = iota
	broker
	requests
)

// source offers its records again in each run, until they are acknowledged.
type source struct {
	transport transport
	records   []record
	// group is how many records travel together, and gap the time between groups.
	group int
	gap   time.Duration
	// onAck hears of each record that is acknowledged.
	onAck func(record)

	mu    sync.Mutex
	acked map[int]bool
}

func (*source) Open(*driver.Host) error { return nil }

func (s *source) pending() []record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.records), func(r record) bool { return s.acked[r.id] })
}

func (s *source) acknowledge(records []record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range records {
		s.acked[r.id] = true
		s.onAck(r)
	}
}

func textOf(records []record) string {
	var text strings.Builder
	for _, r := range records {
		text.WriteString(r.text + "\n")
	}
	return text.String()
}

func (s *source) Run(ctx context.Context, in driver.Intake) error {
	switch s.transport {
	case file:
		s.follow(ctx, in)
	case broker:
		s.consume(ctx, in)
	case requests:
		s.serve(ctx, in)
	}
	return nil
}

// eachGroup paces the pending records, until ctx ends.
func (s *source) eachGroup(ctx context.Context, pending []record, send func([]record)) {
	for group := range slices.Chunk(pending, s.group) {
		err := retry.Sleep(ctx, s.gap)
		if err != nil || ctx.Err() != nil {
			return
		}
		send(group)
	}
}

func (s *source) follow(ctx context.Context, in driver.Intake) {
	pending := s.pending()
	stream := in.NewReader().Open(event.Origin{})
	acknowledged := 0
	stream.Resume(driver.Position{Line: 1}, func(at driver.Position) {
		lines := int(at.Line - 1)
		s.acknowledge(pending[acknowledged:lines])
		acknowledged = lines
	})
	defer stream.Pause()
	s.eachGroup(ctx, pending, func(group []record) {
		_ = stream.ReadSome(ctx, strings.NewReader(textOf(group))) // it fails only with ctx
	})
}

func (s *source) consume(ctx context.Context, in driver.Intake) {
	reader, origin := in.NewReader(), in.NewOrigin()
	var offsets ack.Sequence
	s.eachGroup(ctx, s.pending(), func(group []record) {
		var messages []driver.Message
		for _, r := range group {
			messages = append(messages, driver.Message{Payload: r.text, Origin: &origin})
		}
		reader.Submit(driver.Parcel{Messages: messages, Ack: offsets.Next(func() { s.acknowledge(group) })})
	})
}

func (s *source) serve(ctx context.Context, in driver.Intake) {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	s.eachGroup(ctx, s.pending(), func(group []record) {
		handlers.Go(func() { s.handle(ctx, in, group) })
	})
}

// handle claims a body in steps, as a listener does, and lends it to the core.
func (s *source) handle(ctx context.Context, in driver.Intake, group []record) {
	body, claim := textOf(group), in.NewClaim(0, nil)
	defer claim.Release()
	for _, size := range []int{len(body) / 3, len(body) / 2, len(body)} {
		err := claim.Grow(ctx, size)
		if err != nil {
			return
		}
		time.Sleep(time.Millisecond)
	}
	origin, returned := in.NewOrigin(), make(chan struct{})
	origin.Receipt = new(event.Receipt)
	in.NewReader().Submit(driver.Parcel{
		Messages: []driver.Message{{Payload: body, Origin: &origin}},
		Loan:     ack.New(func() { close(returned) }),
		Ack: ack.New(func() {
			if !origin.Receipt.Refused.Load() {
				s.acknowledge(group)
			}
		}),
	})
	<-returned
}
