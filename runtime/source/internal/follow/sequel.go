package follow

import (
	"errors"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/source/internal/content"
)

// A rotation can fall inside a record of several lines. The older generation's stream then borrows the rest of the
// record from the start of the newer one, its sequel, and sends the whole record. The sequel's own stream passes over
// the borrowed lines, and its saved position stays at 0 until that record is delivered. So after a kill both parts are
// read and joined again.

// sequel is the generation that follows the file of a turn, while none of it has been read.
type sequel struct {
	// follower is only for the messages to the watcher.
	follower *follower
	path     string
	id       content.Identity
	print    content.Print
	loan     *loan
}

// loan records what has been borrowed from the start of a file. The two generations have one lane, and only that lane
// uses the loan.
type loan struct {
	// size is how many bytes of text the borrower has sent.
	size     int64
	borrower driver.Stream
	// isClosed says that nothing can be borrowed any more, since something has been or the file's own reading has begun.
	isClosed bool
}

// sequelOf gives the generation in which a follower's last record may go on, or nil.
func sequelOf(f *follower) *sequel {
	next := f.next
	if next == nil || next.where != atPath || next.Name != f.Name || next.lane != f.lane || !f.writerHasMovedOn() {
		return nil
	}
	isUnread := next.reading == nil && next.Offset == 0 && next.SendFrom == 0 && next.hasBacklog()
	if !isUnread {
		return nil
	}
	if next.loan == nil {
		next.loan = new(loan)
	}
	return &sequel{follower: next, path: next.Path, id: next.Identity, print: next.Print, loan: next.loan}
}

// hasLeftItsPath reports whether a follower's file has been renamed or deleted since the last scan.
func (f *follower) hasLeftItsPath() bool {
	if f.where != atPath {
		return false
	}
	file, err := content.Open(f.Path, f.Identity)
	if err == nil {
		_ = file.Close() // it was not even read
	}
	return errors.Is(err, content.ErrChanged)
}

// errSequelFollows takes the place of io.EOF at the end of a file that has a sequel. At io.EOF the stream would send a
// record whose timeout has passed, without the rest of it.
var errSequelFollows = errors.New("the text goes on in the next generation")

// sendLastRecord sends the lines that the stream holds back, joined with those of the sequel that continue them. It
// does nothing if the turn has no sequel.
func (t turn) sendLastRecord() {
	stream := t.reading.stream
	if t.sequel == nil || stream.Due().IsZero() {
		return
	}
	borrowed := stream.FlushWith(t.sequel.start())
	if borrowed > 0 {
		*t.sequel.loan = loan{size: int64(borrowed), borrower: stream, isClosed: true}
	}
}

// start gives the first part of the sequel's text, or "" if that cannot be borrowed. The sequel's own turn reports any
// error.
func (s *sequel) start() string {
	if s.loan.isClosed {
		return ""
	}
	file, err := content.Open(s.path, s.id)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _, err := content.Sample(file, s.print.Size())
	if err == nil {
		err = s.print.Stored().Check(file)
	}
	if err != nil {
		return ""
	}
	return lex.View(text)
}

// close ends the time for borrowing, as the file gets a stream of its own. That stream reports no progress until the
// borrowed lines are delivered.
func (l *loan) close(lender driver.Continuing) {
	l.isClosed = true
	if l.borrower != nil {
		l.borrower.AfterDelivery(lender.DelayProgress())
		l.borrower = nil
	}
}

// noteLoanDelivered saves that the borrowed start of a follower's text must not be sent again.
func (w *watcher) noteLoanDelivered(lender *follower, size int64) {
	lender.SendFrom = max(lender.SendFrom, size)
	w.unsaved[lender] = true
}
