package multiline

import (
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
)

const (
	// cutPatience is how long the start of a cut line waits for its rest, at least. Its writer has not ended it.
	cutPatience = 10 * time.Second
	// farBehind is how many bytes of other streams end a record, so that a quiet stream holds up a busy one no further.
	farBehind = 192 << 10
	// shortRest is the size up to which what is held is read again whenever more comes.
	shortRest = 4 << 10
)

// framer implements format.Holding. It keeps nothing of the lines that it holds, and reads them again with the next ones.
type framer struct {
	format    Format
	workspace *event.Workspace
	cutter    format.LineCutter
	// taken is how much of the stream has been cut, and rest how much was left at the last reading.
	taken int64
	rest  int
	// arrivals say when the text that is held has come, oldest first.
	arrivals []arrival
	// now is zero unless Expire has come before this Cut.
	now, due time.Time
}

// arrival is the text up to an offset in the stream. It came between two times.
type arrival struct {
	end         int64
	first, last time.Time
}

func (f *framer) Due() time.Time { return f.due }

func (f *framer) Expire(now time.Time) { f.now = now }

func (f *framer) Preamble() (string, bool) { return "", f.cutter.BetweenLines() }

func (f *framer) Cut(text string, supply format.Supply) (n int, decoder format.Decoder) {
	n, decoder = f.cut(text, supply)
	f.now = time.Time{}
	f.taken += int64(n)
	f.arrivals = slices.DeleteFunc(f.arrivals, func(a arrival) bool { return a.end <= f.taken })
	return n, decoder
}

func (f *framer) cut(text string, supply format.Supply) (int, format.Decoder) {
	f.noteArrival(len(text))
	if supply != format.Ended && f.canWait(len(text)) {
		return 0, nil
	}
	f.due = time.Time{}
	size, decoder := f.cutter.Cut(text, supply, f.format)
	_, hasLines := decoder.(Format)
	if !hasLines {
		return size, decoder
	}
	p := newPiece(f.format)
	p.read(f.workspace, text[:size])
	if supply != format.Ended {
		size = p.keepBefore(f.firstHeld(p, len(text)), text[:size])
	}
	f.rest = len(text) - size
	if len(p.lines) == 0 {
		p.release()
		return size, nil
	}
	return size, p
}

// Continuation implements format.Spanning. A line without its end is never continued, since the writer has more likely
// broken off than gone on in the middle of a line.
func (f *framer) Continuation(held, sequel string) int {
	if !strings.HasSuffix(held, "\n") {
		return 0
	}
	text := held + sequel[:strings.LastIndexByte(sequel, '\n')+1]
	p := newPiece(f.format)
	defer p.release()
	p.read(f.workspace, text)
	// end grows until no line before it is linked to a line after it.
	end := len(held)
	for _, l := range p.lines {
		if l.start < end && l.next != 0 {
			nextEnd := p.lines[l.next].end
			end = max(end, nextEnd+strings.IndexByte(text[nextEnd:], '\n')+1)
		}
	}
	return end - len(held)
}

// canWait reports whether reading a text again is not yet worth it. A long one must have grown by a part of its
// size, so that the time stays linear.
func (f *framer) canWait(size int) bool {
	if f.due.IsZero() || !f.now.Before(f.due) {
		return false
	}
	return size == f.rest || f.rest > shortRest && size < f.rest+f.rest/4
}

// noteArrival keeps a few arrivals for each timeout.
func (f *framer) noteArrival(size int) {
	end, now := f.taken+int64(size), time.Now()
	if len(f.arrivals) > 0 {
		latest := &f.arrivals[len(f.arrivals)-1]
		if end <= latest.end {
			return
		}
		if now.Sub(latest.first) < f.format.Timeout/8 {
			latest.end = end
			latest.last = now
			return
		}
	}
	f.arrivals = append(f.arrivals, arrival{end: end, first: now, last: now})
}

// arrivalOf gives the time by which the text before an index had come.
func (f *framer) arrivalOf(index int) time.Time {
	i := slices.IndexFunc(f.arrivals, func(a arrival) bool { return a.end >= f.taken+int64(index) })
	return f.arrivals[i].last
}

// firstHeld gives the first of a piece's lines that must wait, and sets due. size is that of all the text.
func (f *framer) firstHeld(p *piece, size int) int {
	held := len(p.lines)
	for i := range p.streams {
		s := &p.streams[i]
		first, last, patience := s.open.first, s.open.last, f.format.Timeout
		if s.cut.exists {
			last = s.cut.last
			patience = max(patience, cutPatience)
		}
		if !s.open.exists {
			first = s.cut.first
		}
		if !s.open.exists && !s.cut.exists || !s.cut.exists && size-p.lines[last].end > farBehind && i != p.latest {
			continue
		}
		due := f.arrivalOf(p.lines[last].end).Add(patience)
		if f.now.Before(due) {
			held = min(held, first)
			f.due = earlier(f.due, due)
		}
	}
	held = p.startOfOverlap(held)
	if held < len(p.lines) && size-p.lines[held].start > max(f.workspace.Limits.EventSize, 2*farBehind) {
		// The records of several streams overlap without end, or a line that is too long has begun.
		f.due = time.Time{}
		return len(p.lines)
	}
	return held
}

// earlier passes over a time that is zero.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}
