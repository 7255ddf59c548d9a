package follow

import (
	"context"
	"os"

	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/source/internal/content"
)

// lane is one reader, with the turns that wait for it. A file and its generations keep their lane, and so their order.
type lane struct {
	watcher *watcher
	reader  driver.Reader
	turns   *mailbox[turn]
	// suspended has the readings with a decoder.
	suspended map[*reading]bool
}

// turn is an order to read a file as far as its Print goes, so that a busy one does not starve the others.
type turn struct {
	// follower belongs to the watcher. The lane only passes it back in its messages.
	follower *follower
	reading  *reading
	// origin is nil if the stream is to keep the origin that it has.
	origin *event.Origin
	// path is "" for content that is gone, whose stream is only ended.
	path string
	id   content.Identity
	// file is nil unless the watcher keeps it open.
	file  *os.File
	print content.Print
	// packing is the follower's when the turn was given.
	packing int
	// sendFrom is the record's SendFrom.
	sendFrom int64
	// loan, if not nil, tells how much of this file's start the generation before has sent.
	loan *loan
	// sequel, if not nil, is the generation in which this file's last record may go on.
	sequel *sequel
	// isDue says that the timeout of the record that the stream holds back has passed.
	isDue bool
	// isLast says that no more is expected.
	isLast bool
}

// reading is a lane's state for one content.
type reading struct {
	// origin is the one that the stream has.
	origin *event.Origin
	input  *event.Input
	start  driver.Position
	// encoding is nil, unless the file starts with a hole and so has the encoding of the generation before.
	encoding charset.Encoding
	stream   driver.Continuing
	// taken is how much unpacked text the stream has been given.
	taken int64
	// unpacked is the packed file that the last turn read. If another turn comes for it, it is growing.
	unpacked content.Identity
	decoder  *content.Growing
	// isCutShort says that the last turn did not come to the proper end of an archive.
	isCutShort bool
	// hasMark says that the text starts with a byte-order mark, once isMarkKnown.
	hasMark, isMarkKnown bool
}

func (l *lane) serve(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-l.turns.wake:
		case <-ctx.Done():
		}
		for _, t := range l.turns.take() {
			if ctx.Err() == nil {
				l.do(ctx, t)
			}
		}
	}
	for r := range l.suspended {
		l.dropDecoder(r)
	}
}

func (l *lane) do(ctx context.Context, t turn) {
	w, f, r := l.watcher, t.follower, t.reading
	isWanted := l.prepare(t)
	if !isWanted {
		result := outcome{isIgnored: true, taken: r.taken, header: r.start.Preamble}
		w.inbox.put(func() {
			w.noteSettled(f, t, 0)
			w.noteOutcome(f, t, result)
		})
		return
	}
	if t.loan != nil {
		t.loan.close(r.stream)
		t.sendFrom = max(t.sendFrom, t.loan.size)
	}
	r.stream.PassOver(t.sendFrom)
	err := l.read(ctx, t)
	forgotten := r.stream.Pause()
	r.taken -= int64(forgotten)
	if forgotten > 0 || err != nil {
		l.dropDecoder(r)
	}
	result := outcome{err: err, size: t.print.Size(), taken: r.taken, header: r.stream.Preamble(), due: r.stream.Due()}
	result.isOpenEnded = r.isCutShort || forgotten > 0 || r.stream.HoldsFragment()
	var wholeAt int64
	if err == nil && t.print.IsPacked() && !result.isOpenEnded {
		wholeAt = t.print.Size()
	}
	if ctx.Err() == nil {
		w.inbox.put(func() { w.noteOutcome(f, t, result) })
	}
	if t.sequel != nil && t.sequel.loan.borrower != nil {
		size := t.sequel.loan.size
		r.stream.AfterDelivery(func() { w.inbox.put(func() { w.noteLoanDelivered(t.sequel.follower, size) }) })
	}
	r.stream.AfterDelivery(func() { w.inbox.put(func() { w.noteSettled(f, t, wholeAt) }) })
}

// prepare sees to it that the reading has a stream with the turn's origin. It reports false if routing discards that.
func (l *lane) prepare(t turn) (isWanted bool) {
	w, r := l.watcher, t.reading
	if t.origin == nil || t.origin == r.origin {
		return true
	}
	origin := *t.origin
	origin.Resumes = true
	origin.Input = r.input
	if r.stream != nil {
		isWanted = r.stream.SetOrigin(origin)
		if isWanted {
			r.origin = t.origin
		}
		return isWanted
	}
	opened := l.reader.Open(origin)
	if opened == nil {
		return false
	}
	r.origin = t.origin
	r.stream = opened.(driver.Continuing)
	if r.encoding != nil {
		r.stream.UseEncoding(r.encoding)
	}
	f := t.follower
	r.stream.Resume(r.start, func(at driver.Position) { w.inbox.put(func() { w.noteDelivered(f, at) }) })
	return true
}

func (l *lane) read(ctx context.Context, t turn) error {
	r := t.reading
	if t.path == "" {
		l.dropDecoder(r)
		r.isCutShort = false
		r.stream.Finish()
		return nil
	}
	if t.file == nil {
		file, err := content.Open(t.path, t.id)
		if err != nil {
			return err
		}
		defer file.Close()
		t.file = file
	}
	l.watcher.inbox.put(func() { l.watcher.noteBegun(t.follower) })
	if t.print.IsPacked() {
		return l.readPacked(ctx, t)
	}
	l.dropDecoder(r)
	r.isCutShort = false
	return readPlain(ctx, t)
}
