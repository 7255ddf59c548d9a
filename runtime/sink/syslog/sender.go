package syslog

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/retry"
)

// TCP's acknowledgement only shows that bytes have reached the receiver's machine. The receiver may end before it has
// read them. So the latest messages are kept, "in doubt", and are sent again if their link ends.
const (
	// doubtSize is more than the 6 MiB to which Linux lets a receive buffer grow by default.
	doubtSize = 8 << 20
	// longDoubt is how long a message normally stays in doubt.
	longDoubt = 30 * time.Second
	// shortDoubt is for a receiver that closes an idle link in good order, and so has read everything. It covers what
	// a proxy has read and could not pass on. It is also for UDP, where a refusal comes at once.
	shortDoubt = 2 * time.Second
	// closingTime bounds the wait for the receiver when the program ends.
	closingTime = 3 * time.Second
)

// sender delivers one connection's messages, over one link after another.
type sender struct {
	dialer *dialer
	out    *driver.Output
	// linkEnded has a token when the link may have ended.
	linkEnded   chan struct{}
	stopMending context.CancelFunc

	// turn is a lock that can be waited for with a context. It guards the fields below.
	turn chan struct{}
	// link is nil before the first write, and once its end has been dealt with.
	link *link
	// doubts has the parcels in doubt, oldest first, and doubtBytes their size.
	doubts     []*parcel
	doubtBytes int
	spares     spares
}

func startSender(d *dialer, out *driver.Output) *sender {
	ctx, cancel := context.WithCancel(context.Background())
	s := &sender{dialer: d, out: out, linkEnded: make(chan struct{}, 1), stopMending: cancel, turn: make(chan struct{}, 1)}
	go s.mend(ctx)
	return s
}

// inTurn runs work while nothing else uses the sender.
func (s *sender) inTurn(ctx context.Context, work func() error) error {
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-s.turn }()
	err := work()
	if err != nil {
		return s.dialer.explain(err)
	}
	return nil
}

// send makes one attempt to deliver the messages that fill puts into a parcel, which take about size bytes.
func (s *sender) send(ctx context.Context, size int, fill func(*parcel)) error {
	return s.inTurn(ctx, func() error {
		p := s.spares.take(size)
		fill(p)
		if len(p.ends) == 0 {
			return nil
		}
		err := s.deliver(ctx, p)
		if err != nil {
			s.spares.put(p)
		}
		return err
	})
}

// mend runs in the background. It sends the parcels in doubt again as soon as a link ends, since the next write, which
// would also do that, may never come.
func (s *sender) mend(ctx context.Context) {
	// These retries show their errors separately, so that their success does not hide a failing write.
	part := s.out.Host.NewPart()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.linkEnded:
		}
		// It fails only when the sender closes.
		_ = retry.Forever(ctx, part, func() error {
			return s.inTurn(ctx, func() error { return s.deliver(ctx) })
		})
	}
}

func (s *sender) noteEndOfLink() {
	select {
	case s.linkEnded <- struct{}{}:
	default:
	}
}

// deliver sends new parcels. On a new link, those in doubt go first.
func (s *sender) deliver(ctx context.Context, fresh ...*parcel) error {
	if s.link != nil && s.link.hasEnded() {
		s.dropIdleLink()
	}
	parcels := fresh
	if s.link == nil {
		parcels = slices.Concat(s.doubts, fresh)
	}
	if len(parcels) == 0 {
		return nil
	}
	if s.link == nil {
		l, err := s.dialer.dial(ctx, s.noteEndOfLink)
		if err != nil {
			return err
		}
		s.link = l
	}
	err := s.link.deliver(ctx, parcels)
	if err != nil {
		s.link = nil
		return err
	}
	s.out.Host.Counter("resent_messages").Add(countMessages(parcels[:len(parcels)-len(fresh)]))
	s.keep(parcels, fresh)
	return nil
}

// dropIdleLink deals with a link that has ended between two writes.
func (s *sender) dropIdleLink() {
	doubt := longDoubt
	if errors.Is(s.link.cause, errClosed) || s.link.tcp == nil {
		doubt = shortDoubt
	}
	s.forget(s.link.endedAt.Add(-doubt))
	s.link = nil
}

// keep records a delivery. sent is all its parcels, whose time in doubt starts again. fresh is the last of those, which
// were sent for the first time, and join doubts.
func (s *sender) keep(sent, fresh []*parcel) {
	now := time.Now()
	for _, p := range sent {
		p.sentAt = now
	}
	for _, p := range fresh {
		// The memory of a large parcel must not stay in use for a small one.
		if cap(p.text) > 2*len(p.text) {
			large := p
			p = &parcel{text: slices.Clone(large.text), ends: slices.Clone(large.ends), sentAt: now}
			s.spares.put(large)
		}
		s.doubts = append(s.doubts, p)
		s.doubtBytes += len(p.text)
	}
	doubt := longDoubt
	if s.link.tcp == nil {
		doubt = shortDoubt
	}
	s.forget(now.Add(-doubt))
}

// forget drops the parcels in doubt that were sent before a time, or after which doubtSize more bytes have been sent.
func (s *sender) forget(before time.Time) {
	for len(s.doubts) > 0 {
		oldest := s.doubts[0]
		if !oldest.sentAt.Before(before) && s.doubtBytes-len(oldest.text) < doubtSize {
			return
		}
		s.doubtBytes -= len(oldest.text)
		s.doubts[0] = nil
		s.doubts = s.doubts[1:]
		s.spares.put(oldest)
	}
}

func countMessages(parcels []*parcel) (count int) {
	for _, p := range parcels {
		count += len(p.ends)
	}
	return count
}

// close ends the link in good order. If the link breaks instead, it sends the parcels in doubt once more, and warns if
// that fails too.
func (s *sender) close() {
	s.stopMending()
	s.turn <- struct{}{}
	ctx, cancel := context.WithTimeout(context.Background(), closingTime)
	defer cancel()
	err := s.finish(ctx)
	if err != nil {
		err = s.finish(ctx)
	}
	if err != nil && len(s.doubts) > 0 {
		s.out.Host.Warn("unconfirmed_messages", countMessages(s.doubts),
			"the receiver went away and may not have read the last messages, which cannot be sent again: "+s.dialer.explain(err).Error())
	}
}

func (s *sender) finish(ctx context.Context) error {
	err := s.deliver(ctx)
	if err != nil || s.link == nil {
		return err
	}
	return s.link.finish(ctx)
}
