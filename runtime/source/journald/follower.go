package journald

import (
	"io"
	"log/slog"
	"slices"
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

	// json has the text of the messages that are not submitted yet.
	json     []byte
	messages []driver.Message
}

func newFollower(s *Source, in driver.Intake) *follower {
	f := &follower{Source: s, reader: in.NewReader(), origin: in.NewOrigin()}
	f.origin.Resumes = true
	return f
}

// read takes journalctl's entries of a series, up to each.last. Later entries are left for the next poll, since some
// before them may be in files that journalctl was not given.
func (f *follower) read(output io.Reader, each *progress, found listing) error {
	submitted := each.read
	submit := func() {
		if each.read > submitted {
			submitted = each.read
			f.submit(each.series, each.read)
		}
	}
	defer submit()
	entries := newExportReader(&gathering{pipe: output, beforeWaiting: submit}, f.host.Limits.EventSize)
	var e entry
	for each.read < each.last {
		err := entries.next(&e)
		if err != nil {
			return err
		}
		series, number := e.cursor.place()
		if series != each.series {
			return errNotExport
		}
		if number > each.last {
			break
		}
		if number > each.read {
			f.reportGap(each, number, found)
			each.read = number
			f.take(&e)
		}
	}
	return nil
}

// reportGap counts the entries that are missing before the next one.
func (f *follower) reportGap(each *progress, next uint64, found listing) {
	if next == each.read+1 {
		return
	}
	isDamage := slices.ContainsFunc(found.series[each.series], func(file journalFile) bool {
		return !file.isSparse() && file.First < next && file.Last > each.read
	})
	if isDamage || next > each.history && !found.isInOtherSeries(each.series, each.read, next) {
		f.reportMissing(each.series, next-each.read-1)
	}
}

func (f *follower) reportMissing(series string, count uint64) {
	const message = "entries are missing: the journal deleted them before they were read, or they are in files that are damaged or that this user may not read"
	f.host.Lost("entries", int(count), message, slog.String("sequence", series))
}

// skip gives up on the entries of a series up to a number.
func (f *follower) skip(each *progress, last uint64) {
	if last > each.read {
		f.reportMissing(each.series, last-each.read)
		each.read = last
		f.submit(each.series, last)
	}
}

func (f *follower) take(e *entry) {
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
func (f *follower) submit(series string, end uint64) {
	delivered := f.sequence.Next(func() { f.bookmark.move(series, end) })
	if len(f.messages) == 0 {
		delivered.Settle()
		return
	}
	f.reader.Submit(driver.Parcel{Messages: f.messages, Ack: delivered})
	// The next parcel is likely to be of the same size.
	f.messages = make([]driver.Message, 0, len(f.messages))
	f.json = make([]byte, 0, min(len(f.json)+len(f.json)/8, 2*readSize))
}

// gathering reads a pipe in large pieces, by pausing after a short read. journalctl writes little at a time, and each
// piece becomes a parcel.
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
