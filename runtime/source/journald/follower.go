package journald

import (
	"io"
	"log/slog"
	"time"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// follower turns the output of one journalctl after another into parcels.
type follower struct {
	*Source
	reader   driver.Reader
	origin   event.Origin
	sequence ack.Sequence

	// last is the cursor of the last entry read, and submitted that of the last parcel.
	last, submitted cursor
	// numbers has the last number of each series.
	numbers map[string]uint64
	// since is, in microseconds, the time before which missing entries are no loss, as they were gone before the
	// source first ran.
	since int64

	// json has the text of the messages that are not submitted yet.
	json     []byte
	messages []driver.Message
}

func newFollower(s *Source, in driver.Intake) *follower {
	f := &follower{Source: s, reader: in.NewReader(), origin: in.NewOrigin(), last: s.start, submitted: s.start, numbers: map[string]uint64{}}
	f.origin.Resumes = true
	if s.start == "" {
		f.since = time.Now().UnixMicro()
	}
	series, number := s.start.place()
	f.numbers[series] = number
	return f
}

// read takes an output that starts with the last entry read, if the journal still has that.
func (f *follower) read(output io.Reader) error {
	defer f.submit()
	entries := newExportReader(&gathering{pipe: output, beforeWaiting: f.submit}, f.host.Limits.EventSize)
	var e entry
	for isFirst := true; ; isFirst = false {
		err := entries.next(&e)
		if err != nil {
			return err
		}
		if isFirst {
			f.host.Recovered()
		}
		if isFirst && e.cursor.isSameEntry(f.last) {
			continue
		}
		f.reportGap(&e, isFirst && f.last != "")
		f.take(&e)
	}
}

// reportGap counts the entries that are missing before one. isLastGone says that the last entry read is.
func (f *follower) reportGap(e *entry, isLastGone bool) {
	const advice = "the journal deleted them before they were read, or they are in files that this user may not read"
	series, number := e.cursor.place()
	previous, isKnown := f.numbers[series]
	isKnown = isKnown && series != ""
	f.numbers[series] = number
	switch {
	case isKnown && number > previous+1 && e.microseconds >= f.since:
		f.host.Lost("entries", int(number-previous-1), "entries are missing: "+advice, slog.Time("before", time.UnixMicro(e.microseconds)))
	case !isKnown && isLastGone:
		f.host.Lost("cursors", 1, "the journal no longer has the last entry that was read, so an unknown number after it may be missing",
			slog.Time("before", time.UnixMicro(e.microseconds)))
	}
}

func (f *follower) take(e *entry) {
	f.last = e.cursor
	unit := e.unit()
	if !f.units.wants(unit) {
		return
	}
	start := len(f.json)
	f.json = append(e.appendRouting(append(f.json, '{'), unit), '}')
	origin := f.origin
	origin.Meta = value.JSON(lex.View(f.json[start:]))

	start = len(f.json)
	f.json = append(lex.AppendQuoted(append(f.json, `{"cursor":`...), string(e.cursor)), '}')
	origin.Place = lex.View(f.json[start:])

	start = len(f.json)
	f.json = e.appendEvent(f.json, unit)
	message := driver.Message{Payload: lex.View(f.json[start:]), Origin: &origin}
	if e.isCut {
		message.Fault = "the entry is larger than limits.event_size; journalctl --cursor shows all of it"
	}
	f.messages = append(f.messages, message)
}

// submit passes on what has been read. The bookmark also moves past entries that no one wants.
func (f *follower) submit() {
	if f.last == f.submitted {
		return
	}
	end := f.last
	f.submitted = end
	delivered := f.sequence.Next(func() { f.bookmark.move(end) })
	if len(f.messages) == 0 {
		delivered.Settle()
		return
	}
	f.reader.Submit(driver.Parcel{Messages: f.messages, Ack: delivered})
	// The next parcel is likely to be of the same size.
	f.messages = make([]driver.Message, 0, len(f.messages))
	f.json = make([]byte, 0, min(len(f.json)+len(f.json)/8, 2*readSize))
}

// gathering reads a pipe in large pieces. journalctl writes little at a time, and each piece becomes a parcel.
type gathering struct {
	pipe          io.Reader
	beforeWaiting func()
	wasShort      bool
}

func (g *gathering) Read(p []byte) (int, error) {
	g.beforeWaiting()
	if g.wasShort {
		time.Sleep(2 * time.Millisecond)
	}
	n, err := g.pipe.Read(p)
	g.wasShort = n < len(p)/2
	return n, err
}
